"""What goes into the leak audit and what comes out. Results are plain values, ready for JSON."""

from dataclasses import dataclass
from typing import Literal

from cases.normalise.values import Rule

CueName = Literal["markup", "layout", "length", "words"]


@dataclass(frozen=True)
class Sample:
    """One answer. Samples that share a `case` are never split between training and testing."""

    case: str
    system: str
    original: str
    blinded: str
    quotable: bool = True  # as an example of a tell


@dataclass(frozen=True)
class Accuracy:
    """Balanced accuracy with its 95% interval, or the reason why there is none."""

    value: float | None = None
    ci: tuple[float, float] | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Cue:
    name: CueName
    before: Accuracy
    after: Accuracy


@dataclass(frozen=True)
class Tell:
    """Something in the blinded text that one system does far more often than the rest."""

    cue: CueName
    text: str
    system: str
    share: float
    share_of_rest: float
    example: str
    rule: Rule | None = None


@dataclass(frozen=True)
class AuditWarning:
    kind: Literal["empty", "cut_off", "refused", "identical", "too_few"]
    systems: tuple[str, ...]
    count: int
    cases: tuple[str, ...]  # The first few, to look at.
    message: str


@dataclass(frozen=True)
class LeakAudit:
    """The counts are of what the classifier used. `reason` is set when there are no figures."""

    answers: int
    cases: int
    systems: tuple[str, ...]
    chance: float | None
    reason: str | None
    cues: tuple[Cue, ...]
    layout_beyond_length: float | None  # What layout adds to length alone, after blinding.
    tells: tuple[Tell, ...]
    warnings: tuple[AuditWarning, ...]
