"""A reviewer's own progress and record. Nothing here depends on a source or on anyone's rating."""

from dataclasses import dataclass
from datetime import date, datetime
from math import ceil
from statistics import fmean

from django.db.models import Count, Max, Min, Q, QuerySet, Sum
from django.utils.text import Truncator

from annotate.db.prepared import Prepared
from cases.lineage.showing import note_shown
from cases.models import Member
from reviews.guessing.guesses import guesses_left
from reviews.models import Assignment
from reviews.models.assignments import AssignmentQuerySet
from reviews.panel.profiles import profile_of
from reviews.protocol.document import Protocol
from reviews.staffing.deadlines import earliest_today
from reviews.staffing.fatigue import Break, break_due, items_before_break

_OPEN_TRAINING = Q(attempt__use__in=["practice", "test"])
_PACE_OVER = 20  # reviews


@dataclass(frozen=True)
class OwnCounts:
    done: int
    left: int

    @property
    def total(self) -> int:
        return self.done + self.left


@dataclass(frozen=True)
class OwnProgress(OwnCounts):
    guesses_left: int
    deadline: date | None


@dataclass(frozen=True)
class Outlook:
    minutes_left: int | None  # at their own pace, once they have one
    rest: Break | None  # the break that they are on
    items_to_break: int | None  # None if the work ends first


@dataclass(frozen=True)
class Contribution:
    reviews: int
    training: int
    hours: float
    first: datetime | None
    last: datetime | None


@dataclass(frozen=True)
class PastReview:
    token: str
    number: int
    at: datetime
    case: str  # its first words
    asked: list[str]  # what has become of their objections


def _own_work(reviewer: Member) -> AssignmentQuerySet:
    """With check items, which would show by their absence, and without open training."""
    training = reviewer.assignments.filter(_OPEN_TRAINING, purpose=Assignment.Purpose.TRAINING)
    return reviewer.assignments.exclude(pk__in=training)


def outlook_of(reviewer: Member, left: int) -> Outlook:
    profile, caps = profile_of(reviewer), Protocol.stored(reviewer.study.protocol).breaks
    seconds = _latest_seconds.all(reviewer)
    pace = fmean(seconds) if seconds else 0
    to_break = items_before_break(profile, caps, pace)
    return Outlook(
        ceil(pace * left / 60) or None,
        break_due(profile, caps),
        to_break if to_break < left else None,
    )


@Prepared
def _latest_seconds(reviewer: Member) -> QuerySet[Assignment, float]:
    latest = _own_work(reviewer).filter(submitted_at__isnull=False).order_by("-submitted_at")
    return latest.values_list("seconds", flat=True)[:_PACE_OVER]


def contribution_of(reviewer: Member) -> Contribution:
    """All that they submitted, whether or not it counts in the results."""
    totals = reviewer.assignments.filter(submitted_at__isnull=False).aggregate(
        reviews=Count("pk") - Count("pk", filter=_OPEN_TRAINING),
        training=Count("pk", filter=_OPEN_TRAINING),
        hours=Sum("seconds", default=0) / 3600,
        first=Min("submitted_at"),
        last=Max("submitted_at"),
    )
    return Contribution(**totals)


def own_counts(reviewer: Member) -> OwnCounts:
    return OwnCounts(_done.count(reviewer), _left.count(reviewer))


def own_progress(reviewer: Member) -> OwnProgress:
    deadline = _deadlines.first(reviewer, earliest_today())
    guesses = guesses_left.count(reviewer)
    return OwnProgress(_done.count(reviewer), _left.count(reviewer), guesses, deadline)


@Prepared
def _done(reviewer: Member) -> QuerySet[Assignment]:
    return _own_work(reviewer).counted()


@Prepared
def _left(reviewer: Member) -> QuerySet[Assignment]:
    """A second stage to come is not counted: it would tell how the others rated."""
    unfinished = [Assignment.State.WAITING, Assignment.State.OPEN]
    return _own_work(reviewer).filter(state__in=unfinished).released()


@Prepared
def _deadlines(reviewer: Member, today: date) -> QuerySet[Assignment, date | None]:
    """Not the next item's deadline, which would mark a third opinion from an earlier batch."""
    deadline = "item__plan__batch__deadline"
    ahead = reviewer.assignments.firsts().released().filter(item__plan__batch__deadline__gte=today)
    return ahead.order_by(deadline).values_list(deadline, flat=True)


def past_reviews(reviewer: Member) -> list[PastReview]:
    """Newest first, and without their ratings, or a repeat could be looked up."""
    done = _own_work(reviewer).counted().order_by("turn").select_related("item__case", "attempt")
    done = done.prefetch_related("objections")
    note_shown(reviewer, *(assignment.item.case for assignment in done if assignment.item))
    past = []
    for number, each in enumerate(done, 1):
        if each.submitted_at:
            question = each.item.case.question if each.item else each.attempt.exercise["question"]
            asked = [objection.status for objection in each.objections.all()]
            opening = Truncator(question).chars(120)
            past.append(PastReview(each.token, number, each.submitted_at, opening, asked))
    return past[::-1]
