"""Estimates of coefficients that are functions of sums over cases."""

from collections.abc import Callable, Sequence

import numpy as np

from adjudication.stats.bootstrap import (
    MINIMUM_CASES,
    around_value,
    percentile_estimate,
    resample,
    virtual_chance,
)
from adjudication.stats.estimate import Estimate, Floats, Grid, Reason, undefined

_MOST_COLUMNS_AT_ONCE = 200


def estimates(
    per_case: Grid,
    statistic: Callable[[Floats], Floats],
    reasons: Sequence[Reason],
    cases: int,
    seed: int | None,
    virtual: Floats | None = None,
    width: int = 0,
) -> list[Estimate]:
    """One for each column of `statistic`; `reasons` says why each would be undefined.

    `cases` counts those that hold a pair. Without a seed, nothing is resampled.

    A bootstrap cannot draw what it has not seen. So each row of `virtual`, which is shaped like a
    case's, joins each replicate with a Gamma(½) weight of its own. `width` is the most columns
    that `statistic` works with, if more than a case has.
    """
    values = statistic(per_case.sum(axis=0)[None])[0]
    few = cases < MINIMUM_CASES
    replicates = None
    if seed is not None and not few:
        replicates = _replicates(per_case, statistic, seed, virtual, max(width, per_case.shape[1]))
    found = []
    for column, (value, reason) in enumerate(zip(values, reasons, strict=True)):
        if np.isnan(value):
            found.append(undefined(reason))
        elif replicates is None:
            found.append(Estimate(float(value), ci_reason="few_cases" if few else None))
        else:
            found.append(percentile_estimate(value, replicates[:, column], cases))
    return found if virtual is None else [*map(around_value, found)]


def _replicates(
    per_case: Grid,
    statistic: Callable[[Floats], Floats],
    seed: int,
    virtual: Floats | None,
    width: int,
) -> Floats:
    chance = virtual_chance(seed)

    def measure(sums: Floats) -> Floats:
        if virtual is not None:
            sums = sums + chance.gamma(0.5, size=(len(sums), len(virtual))) @ virtual
        return statistic(sums)

    if width > _MOST_COLUMNS_AT_ONCE:
        return resample(per_case, measure, seed)
    # Where every replicate's sums fit in memory, one call is much quicker than many.
    return measure(resample(per_case, lambda sums: sums, seed))
