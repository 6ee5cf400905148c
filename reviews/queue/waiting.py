"""Why a reviewer has nothing to do, and when to come back.

The reasons follow from how far the others are with their first reviews, never from what they said.
"""

from datetime import datetime
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared
from cases.models import Member, Study
from reviews.assigning.choosing import next_repeat_at, waits_for_sparser_levels
from reviews.batches.creation import pending_plan
from reviews.batches.stock import stock_of
from reviews.models import Assignment, Plan, Profile
from reviews.protocol.document import Protocol
from reviews.queue.steps import Idle, Wait
from reviews.staffing.takeover import has_spare_work


def why_stopped(profile: Profile) -> Wait | None:
    if profile.training == Profile.Training.FAILED:
        return Wait(Idle.NOT_QUALIFIED)
    if profile.excluded_because:
        return Wait(Idle.ENDED)
    return Wait(Idle.PAUSED) if profile.paused else None


def why_idle(profile: Profile, protocol: Protocol) -> Wait:
    reviewer, study = profile.member, profile.member.study
    plan = pending_plan(study)
    if plan and plan.state == Plan.State.PLANNING and not plan.previewed:
        return Wait(Idle.PREPARING)
    may_volunteer = has_spare_work(reviewer, volunteering=True)
    if repeat_at := next_repeat_at(reviewer, protocol.planning):
        return Wait(Idle.SCHEDULED, repeat_at, may_volunteer)
    if waits_for_sparser_levels(reviewer):
        return Wait(Idle.COLLEAGUES, None, may_volunteer)
    if _to_do.exists(reviewer):
        return Wait(Idle.BATCH_PAUSED, None, may_volunteer)
    firsts, capacity = reviewer.assignments.live().firsts(), profile.capacity
    if capacity is not None and not reviewer.adjudicates and firsts.count() >= capacity:
        return Wait(Idle.FULL)
    if clocks := _clocks_of_others.all(study, reviewer):
        return Wait(Idle.COLLEAGUES, _may_stall_at(clocks, protocol), may_volunteer)
    if plan or stock_of(study).to_come:
        return Wait(Idle.COLLEAGUES if protocol.design else Idle.MORE_TO_COME, None, may_volunteer)
    return Wait(Idle.DONE, None, may_volunteer)


@Prepared
def _to_do(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.to_do()


@Prepared
def _clocks_of_others(study: Study, reviewer: Member) -> QuerySet[Assignment, Any]:
    """For each holder of a first review that could still bring this reviewer an item."""
    own_items = reviewer.assignments.exclude(item=None).values("item")
    firsts = Assignment.objects.to_do().firsts().filter(reviewer__study=study)
    outstanding = firsts.exclude(item__in=own_items)
    return outstanding.values_list("reviewer").annotate(
        active=Max("reviewer__profile__last_active_at"),
        released=Max("item__plan__released_at"),
        resumed=Max("item__plan__batch__resumed_at"),
        assigned=Max("assigned_at"),
    )


def _may_stall_at(clocks: list[Any], protocol: Protocol) -> datetime | None:
    """The next moment at which one of those holders would count as absent."""
    moments = [max(filter(None, times)) + protocol.absence for _, *times in clocks]
    return min((moment for moment in moments if moment > timezone.now()), default=None)
