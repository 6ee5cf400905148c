"""Estimates of coefficients that are functions of sums over cases."""

from collections.abc import Callable, Sequence

import numpy as np

from adjudication.stats.bootstrap import MINIMUM_CASES, percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, Reason, undefined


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
    replicates = None if few or seed is None else resample(per_case, statistic, seed)
    found = []
    for column, (value, reason) in enumerate(zip(values, reasons, strict=True)):
        if np.isnan(value):
            found.append(undefined(reason))
        elif replicates is None:
            found.append(Estimate(float(value), ci_reason="few_cases" if few else None))
        else:
            found.append(percentile_estimate(value, replicates[:, column], cases))
    return found
