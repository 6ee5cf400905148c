"""What one look found, as it is frozen. Systems go by their places."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["go_on", "decided", "not_shown"]


@dataclass(frozen=True)
class PairAtLook:
    """As at the last look that had both systems."""

    first: int
    second: int
    look: int  # from 1; 0 before any
    cases: int
    difference: float  # in favour of the first
    half_width: float  # of the repeated interval; 0 where there is none
    z: float
    decided: int  # 1 for the first, -1 for the second
    hopeful: bool


@dataclass(frozen=True)
class FloorResult:
    question: str
    system: int
    severe: int
    cases: int
    verdict: Literal["pass", "fail", "not_demonstrated"]


@dataclass(frozen=True)
class Look:
    cases: int
    boundary: float | None  # None where only the floor was tested
    pairs: tuple[PairAtLook, ...]
    floors: tuple[FloorResult, ...]  # from its test on
    remaining: tuple[int, ...]
    outcome: Outcome
    winner: int | None
