"""A figure about one reviewer, and the evidence that it takes to flag it.

Its 95% interval is in closed form: a bootstrap for every measure of every reviewer is too slow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot, sqrt
from statistics import fmean
from typing import Literal

import numpy as np

from adjudication.stats.estimate import Floats
from adjudication.stats.means import exact_bounds

Interval = tuple[float, float]

_TAIL = 0.025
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


def share_interval(total: float, count: int) -> Interval:
    """Clopper-Pearson. Where items can count in part, it is wider than it need be."""
    return exact_bounds(total, count, _TAIL)


def median_interval(values: Sequence[float]) -> Interval | None:
    """Two order statistics. None under six values, where even the extremes cover too little."""
    from scipy.special import bdtr

    rank = int((bdtr(np.arange(len(values)), len(values), 0.5) <= _TAIL).sum())
    ordered = sorted(values)
    return (ordered[rank - 1], ordered[-rank]) if rank else None


def difference_interval(one: float, one_ci: Interval, other: float, other_ci: Interval) -> Interval:
    """Of `one` minus `other`, which are independent, by Newcombe's square-and-add method."""
    return (
        one - other - hypot(one - one_ci[0], other_ci[1] - other),
        one - other + hypot(one_ci[1] - one, other - other_ci[0]),
    )


def missing(reason: str, count: int = 0) -> Measure:
    return Measure(None, count, reason=reason)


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

    def __add__(self, other: "Shares") -> "Shares":
        return Shares(self.total + other.total, self.count + other.count)

    def __sub__(self, other: "Shares") -> "Shares":
        return Shares(self.total - other.total, self.count - other.count)


def share_measure(own: Shares, panel: float | None, flag: Flag | None) -> Measure:
    return Measure(own.mean, own.count, panel, share_interval(own.total, own.count), flag=flag)


def clearly_below(low: Shares, high: Shares, gap: float, enough: int = ENOUGH) -> bool:
    """A two-proportion test. Shares between 0 and 1 vary less than it allows, so it is cautious."""
    if min(low.count, high.count) < enough:
        return False
    difference = high.total / high.count - low.total / low.count
    pooled = fmean([low.total / low.count, high.total / high.count], [low.count, high.count])
    error = sqrt(max(0, pooled * (1 - pooled)) * (1 / low.count + 1 / high.count))
    return difference >= max(gap, STANDARD_ERRORS * error)


def at_most(count: int, trials: int, chance: float) -> float:
    """The binomial probability of `count` or fewer."""
    from scipy.special import bdtr

    return float(bdtr(count, trials, chance))
