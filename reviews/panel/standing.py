"""What a coordinator can decide about a member. None of it removes a review."""

from django.utils import timezone

from annotate.audit.models import AuditEntry
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.models import Assignment, Profile
from reviews.panel.profiles import changing_profile, profile_of
from reviews.protocol.document import Protocol
from reviews.staffing.restaffing import ask_recheck
from reviews.staffing.slots import cancel, search_again

ERASED = "member.erased"


def set_duties(
    reviewer: Member, actor: Member | None, *, capacity: int | None, adjudicates: bool
) -> None:
    access.require(actor, access.coordinates, reviewer.study)
    with changing_profile(reviewer) as (study, profile):
        if adjudicates and (profile.member.imported or profile.member.rates_unblinded):
            raise Refusal(f"{reviewer.name} cannot be a third expert.")
        profile.capacity = capacity
        study.members.filter(pk=reviewer.pk).update(adjudicates=adjudicates)
        duties = {"capacity": capacity, "adjudicates": adjudicates}
        record(study, actor, "duties.set", member=reviewer.pk, **duties)


def pause_reviewer(reviewer: Member, actor: Member | None, *, paused: bool) -> None:
    """What they have not begun is shared out. When they resume, they get a share back."""
    access.require(actor, access.coordinates, reviewer.study)
    with changing_profile(reviewer) as (study, profile):
        profile.paused = paused
        record(study, actor, "member.paused" if paused else "member.resumed", member=reviewer.pk)


def retrain(reviewer: Member, actor: Member | None) -> None:
    """They go through the training again, with all of its attempts, before their next item."""
    access.require(actor, access.coordinates, reviewer.study)
    with changing_profile(reviewer) as (study, profile):
        if not Protocol.stored(study.protocol).training.comes_first:
            raise Refusal("The protocol has no training. Amend it to add some.")
        unfinished = reviewer.assignments.filter(attempt__use__in=["practice", "test"])
        cancel(unfinished.exclude(state=Assignment.State.SUBMITTED))
        profile.training, profile.tests_failed = Profile.Training.DUE, 0
        profile.round += 1
        record(study, actor, "member.retrained", member=reviewer.pk)


def may_remove(actor: Member | None, member: Member) -> bool:
    """A study must keep a coordinator, and whoever can unblind it."""
    return not (member.removed_at or member == actor or member.holds_key or member.imported)


def remove_member(member: Member, actor: Member | None) -> None:
    """Their access ends at once. Their finished reviews count, and the rest is shared out."""
    with access.acting(actor, access.coordinates, member.study) as study:
        member.refresh_from_db()
        if member.removed_at:
            return
        if member.imported:
            raise Refusal("An imported rater has no access to end. Their reviews can be excluded.")
        if not may_remove(actor, member):
            raise Refusal("Neither you nor a key holder can be removed.")
        end_access(study, member, actor)


def end_access(study: Study, member: Member, actor: Member | None) -> None:
    """The caller holds the study's lock."""
    if member.reviews:
        ask_recheck(study, profile_of(member))
        member.guesses.filter(made_at=None).delete()
    member.change(removed_at=timezone.now(), invitation_mail="")
    member.links.all().delete()
    record(study, actor, "member.removed", member=member.pk)


def is_erased(member: Member) -> bool:
    entries = AuditEntry.objects.filter(study_id=member.study_id, action=ERASED)
    return entries.filter(details__member=member.pk).exists()


def restore_member(member: Member, actor: Member | None) -> None:
    """As the same member, so that they never get an item twice."""
    with access.acting(actor, access.coordinates, member.study) as study:
        if is_erased(member):
            raise Refusal("They have been erased, with their conflicts, so they cannot come back.")
        if study.members.filter(pk=member.pk).exclude(removed_at=None).update(removed_at=None):
            search_again(study)
            record(study, actor, "member.restored", member=member.pk)
