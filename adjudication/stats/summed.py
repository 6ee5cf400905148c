"""Estimates of coefficients that are functions of sums over cases."""

from collections.abc import Callable, Sequence

import numpy as np

from adjudication.stats.bootstrap import MINIMUM_CASES, percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, Reason, undefined

_MOST_COLUMNS_AT_ONCE = 200


def estimates(
    per_case: Floats,
    statistic: Callable[[Floats], Floats],
    reasons: Sequence[Reason],
    cases: int,
    seed: int | None,
) -> list[Estimate]:
    """One for each column of `statistic`; `reasons` says why each would be undefined.

    `cases` counts those that hold a pair. Without a seed, nothing is resampled.
    """
    values = statistic(per_case.sum(axis=0, keepdims=True))[0]
    few = cases < MINIMUM_CASES
    replicates = None if few or seed is None else _replicates(per_case, statistic, seed)
    found = []
    for column, (value, reason) in enumerate(zip(values, reasons, strict=True)):
        if np.isnan(value):
            found.append(undefined(reason))
        elif replicates is None:
            found.append(Estimate(float(value), ci_reason="few_cases" if few else None))
        else:
            found.append(percentile_estimate(value, replicates[:, column], cases))
    return found


def _replicates(per_case: Floats, statistic: Callable[[Floats], Floats], seed: int) -> Floats:
    if per_case.shape[1] > _MOST_COLUMNS_AT_ONCE:
        return resample(per_case, statistic, seed)
    # Where every replicate's sums fit in memory, one call is much quicker than many.
    return statistic(resample(per_case, lambda sums: sums, seed))
