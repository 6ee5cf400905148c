"""Which of a reviewer's own assignments can be done now."""

from datetime import datetime, timedelta

from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from cases.models import Member
from reviews.fatigue import last_submission
from reviews.models import Assignment
from reviews.planning.settings import PlanningSection
from reviews.protocol import Protocol
from reviews.staffing.slots import cancel
from reviews.training.checks import checks_of


def next_waiting(reviewer: Member, protocol: Protocol) -> Assignment | None:
    """A repeat waits for its distance, in items and in hours, while later items go ahead."""
    planning = protocol.planning
    long_enough = timezone.now() - timedelta(hours=planning.repeat_hours)
    ripe = _far_enough(reviewer, planning) & Q(repeat_of__submitted_at__lte=long_enough)
    waiting = _running(reviewer).filter(Q(repeat_of=None) | ripe, state=Assignment.State.WAITING)
    related = ("item__answer_1", "item__answer_2")
    ordinary = waiting.select_related(*related).order_by("position").first()
    if not protocol.training.of_use("check"):
        return ordinary
    checks = checks_of(reviewer.assignments.filter(state=Assignment.State.WAITING))
    # A new check item alone would stand out, and so would one that was put off and never came back.
    due = Q(position__lte=ordinary.position) if ordinary else Q(opened_at__isnull=False)
    return checks.filter(due).order_by("position").first() or ordinary


def next_to_decide(reviewer: Member) -> Assignment | None:
    if not reviewer.assignments.filter(state=Assignment.State.DECIDING).exists():
        return None
    deciding = _running(reviewer).filter(state=Assignment.State.DECIDING)
    still_blind = blind_work(reviewer).filter(item__case=OuterRef("item__case"))
    return deciding.filter(~Exists(still_blind)).order_by("position").first()


def blind_work(reviewer: Member) -> QuerySet[Assignment]:
    """While they have any of this on a case, they see nobody else's review of that case."""
    return reviewer.assignments.to_do().exclude(state=Assignment.State.DECIDING)


def next_repeat_at(reviewer: Member, planning: PlanningSection) -> datetime | None:
    repeats = _running(reviewer).filter(_far_enough(reviewer, planning))
    first_done: datetime | None = repeats.aggregate(at=Min("repeat_of__submitted_at"))["at"]
    return first_done and first_done + timedelta(hours=planning.repeat_hours)


def drop_what_cannot_come(reviewer: Member, planning: PlanningSection) -> bool:
    """For an idle reviewer: repeats with too few items since their first showing, and checks."""
    unbegun = reviewer.assignments.unbegun()
    if (
        next_repeat_at(reviewer, planning)
        or unbegun.filter(item__plan__batch__paused=True).exists()
    ):
        return False
    waiting = reviewer.assignments.to_do().filter(state=Assignment.State.WAITING)
    if not (stranded := waiting.filter(slot=None)).exists():
        return False
    cancel(stranded)
    return True


def _running(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.to_do().filter(item__plan__batch__paused=False)


def _far_enough(reviewer: Member, planning: PlanningSection) -> Q:
    last = last_submission(reviewer.pk)
    latest_turn = (last.turn if last else 0) - planning.repeat_distance
    return Q(repeat_of__state=Assignment.State.SUBMITTED, repeat_of__turn__lte=latest_turn)
