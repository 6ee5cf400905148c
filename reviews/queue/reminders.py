"""Who is due a reminder, and of what. One digest covers all of a person's studies."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from django.db.models.functions import Coalesce
from django.utils import timezone

from annotate.accounts.addresses import verified_address
from annotate.jobs.job import Job
from annotate.jobs.leases import as_holder
from cases.models import Member, Study
from reviews.models import Profile
from reviews.queue.own_work import own_progress
from reviews.queue.prompts import prompt_for
from reviews.queue.steps import ToConsent

QUIET = timedelta(days=1)
BETWEEN_REMINDERS = timedelta(days=3)
_BETWEEN_LOOKS = timedelta(hours=6)  # at someone for whom there was nothing
_REMINDER = Job("reminder", lasts=timedelta(minutes=2), pause=timedelta(minutes=5))


@dataclass(frozen=True)
class Reminder:
    title: str
    says: str
    left: int
    deadline: date | None


@dataclass(frozen=True)
class Digest:
    address: str
    name: str
    signed_in: bool
    reminders: list[Reminder]


def mail_digests(send: Callable[[Digest], object]) -> None:
    now = timezone.now()
    quiet = (
        Profile.objects.alias(seen=Coalesce("last_active_at", "invited_at"))
        .filter(seen__lte=now - QUIET, member__study__state=Study.State.OPEN)
        .select_related("member__user", "member__study")
    )
    by_address: dict[str, list[Profile]] = defaultdict(list)
    for profile in quiet:
        if profile.takes_work and (address := address_of(profile.member)):
            by_address[address].append(profile)
    for address, profiles in by_address.items():
        if _are_due(profiles):
            first = min(profile.pk for profile in profiles)
            _REMINDER.run(first, partial(_remind, address, profiles, send))


def _are_due(profiles: list[Profile]) -> bool:
    theirs = Profile.objects.filter(pk__in=[profile.pk for profile in profiles])
    return not theirs.filter(next_reminder_at__gt=timezone.now()).exists()


def _remind(
    address: str, profiles: list[Profile], send: Callable[[Digest], object], _: int
) -> None:
    if not _are_due(profiles):
        return
    busy = {profile: each for profile in profiles if (each := _reminder(profile.member))}
    if busy:
        member = profiles[0].member
        send(Digest(address, member.name, bool(member.user_id), list(busy.values())))
    with as_holder():
        for profile in profiles:
            wait = BETWEEN_REMINDERS if profile in busy else _BETWEEN_LOOKS
            Profile.objects.filter(pk=profile.pk).update(next_reminder_at=timezone.now() + wait)


def address_of(member: Member) -> str:
    return member.email or (verified_address(member.user) if member.user else "")


def _reminder(member: Member) -> Reminder | None:
    prompt = prompt_for(member)
    if not prompt.action or (isinstance(prompt.step, ToConsent) and not _has_items(member)):
        return None
    own = own_progress(member)
    return Reminder(member.study.title, prompt.says, own.left, own.deadline if own.left else None)


def _has_items(member: Member) -> bool:
    return member.assignments.to_do().filter(item__plan__batch__paused=False).exists()
