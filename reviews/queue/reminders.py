"""Who is due a reminder, and of what. One digest covers all of a person's studies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotate.accounts.addresses import verified_address
from cases.models import Member, Study
from reviews.assigning.choosing import next_to_decide, next_waiting
from reviews.models import Profile
from reviews.objections.routing import objection_to_rule
from reviews.protocol.document import Protocol
from reviews.queue.own_work import own_progress
from reviews.staffing.takeover import has_spare_work

QUIET = timedelta(days=1)
BETWEEN_REMINDERS = timedelta(days=3)
_BETWEEN_LOOKS = timedelta(hours=6)  # at someone for whom there was nothing
_RETRY = timedelta(minutes=5)


@dataclass(frozen=True)
class Reminder:
    member: int
    title: str
    left: int
    deadline: date | None


@dataclass(frozen=True)
class Digest:
    address: str
    name: str
    signed_in: bool
    reminders: list[Reminder]
    claimed: list[int]  # their members, with or without work


def claim_digests() -> Iterator[Digest]:
    """Each is handed out once, so two workers never send the same."""
    now = timezone.now()
    is_due = Q(next_reminder_at=None) | Q(next_reminder_at__lte=now)
    quiet = (
        Profile.objects.alias(seen=Coalesce("last_active_at", "invited_at"))
        .filter(seen__lte=now - QUIET, member__study__state=Study.State.OPEN)
        .select_related("member__user", "member__study")
    )
    by_address = defaultdict(list)
    for profile in quiet:
        if profile.takes_work and (address := _address_of(profile.member)):
            by_address[address].append(profile)
    for address, profiles in by_address.items():
        claimed = [profile.pk for profile in profiles]
        theirs = Profile.objects.filter(pk__in=claimed)
        if not theirs.exclude(is_due).exists() and theirs.filter(is_due).update(
            next_reminder_at=now + _BETWEEN_LOOKS
        ):
            reminders = [_reminder(profile.member) for profile in profiles if _has_work(profile)]
            if reminders:
                member = profiles[0].member
                yield Digest(address, member.name, bool(member.user_id), reminders, claimed)


def note_sent(digest: Digest) -> None:
    reminded = Profile.objects.filter(pk__in=[reminder.member for reminder in digest.reminders])
    reminded.update(next_reminder_at=timezone.now() + BETWEEN_REMINDERS)


def note_unsent(digest: Digest) -> None:
    Profile.objects.filter(pk__in=digest.claimed).update(next_reminder_at=timezone.now() + _RETRY)


def _address_of(member: Member) -> str:
    return member.email or (verified_address(member.user) if member.user else "")


def _has_work(profile: Profile) -> bool:
    member = profile.member
    return bool(
        member.assignments.filter(state="open").exists()
        or next_waiting(member, Protocol.stored(member.study.protocol))
        or next_to_decide(member)
        or member.guesses.filter(made_at=None).exists()
        or objection_to_rule(member.study, profile)
        or (profile.consent and has_spare_work(member))
    )


def _reminder(member: Member) -> Reminder:
    own = own_progress(member)
    return Reminder(member.pk, member.study.title, own.left, own.deadline)
