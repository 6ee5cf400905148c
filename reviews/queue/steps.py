from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from reviews.models import Assignment
from reviews.staffing.fatigue import Break


@dataclass(frozen=True)
class ToConsent:
    pass


@dataclass(frozen=True)
class ToOpen:
    """A page that a token leads to."""

    token: str


class ToRead(ToOpen):
    """A notice."""


@dataclass(frozen=True)
class ToReview(ToOpen):
    """An assignment, whatever its purpose."""

    assignment: Assignment


class ToDecide(ToOpen):
    """The second stage of a third opinion."""


class ToRule(ToOpen):
    """An objection."""


class ToGuess(ToOpen):
    """A blind guess."""


class Idle(StrEnum):
    NOT_OPEN = "not_open"
    CLOSED = "closed"
    NOT_QUALIFIED = "not_qualified"
    ENDED = "ended"  # by the coordinator
    PAUSED = "paused"
    PREPARING = "preparing"
    BATCH_PAUSED = "batch_paused"
    SCHEDULED = "scheduled"
    FULL = "full"
    COLLEAGUES = "colleagues"
    MORE_TO_COME = "more_to_come"
    DONE = "done"


@dataclass(frozen=True)
class Wait:
    why: Idle
    until: datetime | None = None  # when to come back, if it can be known
    may_volunteer: bool = False


Step = ToConsent | ToOpen | Break | Wait
