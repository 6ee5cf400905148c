"""95% intervals in closed form: a bootstrap for every measure of every reviewer is too slow."""

from collections.abc import Sequence
from math import hypot

import numpy as np

from adjudication.stats.means import exact_bounds

Interval = tuple[float, float]

_TAIL = 0.025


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
