"""A figure about one reviewer, and the evidence that it takes to flag it.

Its 95% interval is in closed form: a bootstrap for every measure of every reviewer is too slow.
"""

from dataclasses import dataclass
from math import sqrt
from statistics import fmean
from typing import Literal

import numpy as np

from adjudication.stats.estimate import Floats
from adjudication.stats.means import exact_bounds

Interval = tuple[float, float]

TAIL = 0.025
# Every reviewer meets ten tests, at every look, so each must seldom fail by chance.
RARE = 0.002
STANDARD_ERRORS = 3
ENOUGH = 20
ENOUGH_OF_FEW = 10  # for repeats, which are scarce, and pace, which varies little

TOO_FEW = "too few"

Kind = Literal[
    "pace", "agreement", "leniency", "consistency", "checks", "side", "straight_lining", "drift"
]


@dataclass(frozen=True)
class Flag:
    kind: Kind
    sentence: str
    suggestion: Literal["pause", "retraining"]


@dataclass(frozen=True)
class Measure:
    value: float | None
    count: int  # of the reviews, items or votes behind the value
    panel: float | None = None  # the same figure among the other reviewers
    ci: Interval | None = None  # two-sided, 95%
    reason: str | None = None  # why there is no value
    ci_reason: str | None = None  # why a value has no interval
    flag: Flag | None = None

    @classmethod
    def missing(cls, reason: str, count: int = 0) -> "Measure":
        return cls(None, count, reason=reason)


@dataclass(frozen=True)
class Shares:
    """A sum of shares, each from 0 to 1."""

    total: float = 0
    count: int = 0

    @classmethod
    def of(cls, shares: Floats) -> "Shares":
        """Leaves out NaN."""
        return cls(float(np.nansum(shares)), int(np.isfinite(shares).sum()))

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count else None

    @property
    def interval(self) -> Interval:
        """Clopper-Pearson. Where items can count in part, it is wider than it need be."""
        return exact_bounds(self.total, self.count, TAIL)

    def measure(self, panel: float | None, flag: Flag | None) -> Measure:
        return Measure(self.mean, self.count, panel, self.interval, flag=flag)

    def clearly_below(self, high: "Shares", gap: float, enough: int = ENOUGH) -> bool:
        """A two-proportion test. Partial shares vary less than it allows, so it is cautious."""
        if min(self.count, high.count) < enough:
            return False
        own, theirs = self.total / self.count, high.total / high.count
        pooled = fmean([own, theirs], [self.count, high.count])
        error = sqrt(max(0, pooled * (1 - pooled)) * (1 / self.count + 1 / high.count))
        return theirs - own >= max(gap, STANDARD_ERRORS * error)

    def chance_of_so_few(self, chance: float) -> float:
        """The binomial probability of this total or less."""
        from scipy.special import bdtr

        return float(bdtr(self.total, self.count, chance))

    def __add__(self, other: "Shares") -> "Shares":
        return Shares(self.total + other.total, self.count + other.count)

    def __sub__(self, other: "Shares") -> "Shares":
        return Shares(self.total - other.total, self.count - other.count)
