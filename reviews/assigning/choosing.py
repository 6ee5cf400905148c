"""Which of a reviewer's own assignments can be done now."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared
from cases.blinding.runs import newest_run_id
from cases.models import Member
from reviews.models import Assignment, Item
from reviews.models.assignments import AssignmentQuerySet
from reviews.protocol.document import Protocol
from reviews.protocol.planning import PlanningSection
from reviews.staffing.fatigue import last_submission
from reviews.staffing.masking import has_sparser_level, sparser_level_to_come
from reviews.staffing.slots import cancel
from reviews.training.checks import checks_of

_RECALLED = Q(item__answer_1__recalled=True) | Q(item__answer_2__recalled=True)


def next_waiting(reviewer: Member, protocol: Protocol) -> Assignment | None:
    """A repeat waits for its distance, in items and in hours, while later items go ahead."""
    planning = protocol.planning
    long_enough = timezone.now() - timedelta(hours=planning.repeat_hours)
    bounds = _latest_turn(reviewer, planning), long_enough
    ordinary = _ready.first(reviewer, *bounds)
    if ordinary and has_sparser_level(ordinary.study_item.case):  # Few have, and this costs more.
        ordinary = _ready_at_its_level.first(reviewer, *bounds)
    if not protocol.training.of_use("check"):
        return ordinary
    # A new check item alone would stand out, and so would one that was put off and never came back.
    for check in _waiting_checks.all(reviewer):
        if check.position <= ordinary.position if ordinary else check.opened_at:
            return check
    return ordinary


def next_to_decide(reviewer: Member) -> Assignment | None:
    return _decidable.first(reviewer) if _deciding.exists(reviewer) else None


def waits_for_sparser_levels(reviewer: Member) -> bool:
    return _waiting.exists(reviewer) and _held_back(reviewer).exists()


def blind_work(reviewer: Member) -> QuerySet[Assignment]:
    """While they have any of this on a case, they see nobody else's review of that case."""
    return reviewer.assignments.to_do().exclude(state=Assignment.State.DECIDING)


def next_repeat_at(reviewer: Member, planning: PlanningSection) -> datetime | None:
    first_done = _firsts_done.first(reviewer, _latest_turn(reviewer, planning))
    return first_done and first_done + timedelta(hours=planning.repeat_hours)


def drop_what_cannot_come(reviewer: Member, planning: PlanningSection) -> bool:
    """For an idle reviewer: repeats with too few items since their first showing, and checks."""
    if not _extras.exists(reviewer) or next_repeat_at(reviewer, planning):
        return False
    if (
        reviewer.assignments.unbegun()
        .filter(Q(item__plan__batch__paused=True) | _RECALLED)
        .exists()
    ):
        return False
    cancel(_extras(reviewer))
    return True


def _running(reviewer: Member) -> AssignmentQuerySet:
    """With no inner join, so that the database walks the reviewer's queue and stops early."""
    running = Item.objects.filter(pk=OuterRef("item"), plan__batch__paused=False)
    return reviewer.assignments.released().filter(Exists(running))


def _latest_turn(reviewer: Member, planning: PlanningSection) -> int:
    """Of the reviews that are far enough back to be repeated."""
    last = last_submission(reviewer.pk)
    return (last.turn if last else 0) - planning.repeat_distance


def _far_enough(latest_turn: int) -> Q:
    return Q(repeat_of__state=Assignment.State.SUBMITTED, repeat_of__turn__lte=latest_turn)


@Prepared
def _ready(reviewer: Member, latest_turn: int, long_enough: datetime) -> QuerySet[Assignment]:
    ripe = _far_enough(latest_turn) & Q(repeat_of__submitted_at__lte=long_enough)
    waiting = _running(reviewer).filter(Q(repeat_of=None) | ripe, state=Assignment.State.WAITING)
    waiting = waiting.exclude(_RECALLED).annotate(newest_run=newest_run_id("item__case__study"))
    shown = ("item__answer_1", "item__answer_2", "item__case", "item__form")
    return waiting.select_related(*shown).order_by("position")


@Prepared
def _ready_at_its_level(reviewer: Member, turn: int, long_enough: datetime) -> QuerySet[Assignment]:
    return _ready(reviewer, turn, long_enough).filter(~sparser_level_to_come(reviewer))


@Prepared
def _waiting(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.filter(state=Assignment.State.WAITING)


def _held_back(reviewer: Member) -> QuerySet[Assignment]:
    waiting = _running(reviewer).filter(state=Assignment.State.WAITING).exclude(slot=None)
    return waiting.filter(sparser_level_to_come(reviewer))


@Prepared
def _waiting_checks(reviewer: Member) -> QuerySet[Assignment]:
    return checks_of(_waiting(reviewer)).order_by("position")


@Prepared
def _deciding(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.filter(state=Assignment.State.DECIDING)


@Prepared
def _decidable(reviewer: Member) -> QuerySet[Assignment]:
    deciding = _running(reviewer).filter(state=Assignment.State.DECIDING)
    still_blind = blind_work(reviewer).filter(item__case=OuterRef("item__case"))
    return deciding.filter(~Exists(still_blind)).order_by("position")


@Prepared
def _firsts_done(reviewer: Member, latest_turn: int) -> QuerySet[Assignment, datetime | None]:
    repeats = _running(reviewer).to_do().filter(_far_enough(latest_turn))
    done = "repeat_of__submitted_at"
    return repeats.order_by(done).values_list(done, flat=True)


@Prepared
def _extras(reviewer: Member) -> QuerySet[Assignment]:
    return reviewer.assignments.to_do().filter(state=Assignment.State.WAITING, slot=None)
