"""The case bootstrap, for any statistic that is a function of sums over cases."""

from collections.abc import Callable

import numpy as np

from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, IntervalReason

REPLICATES = 2000
MINIMUM_CASES = 10
MAXIMUM_UNDEFINED_SHARE = 0.05
_REPLICATES_AT_ONCE = 100


def resample(per_case: Floats, statistic: Callable[[Floats], Floats], seed: int) -> Floats:
    """Apply `statistic` to each replicate's sum of `per_case`, whose first axis is the cases.

    `statistic` takes and returns arrays whose first axis is the replicates. The draw depends
    only on the seed and the number of cases, so all systems share it.
    """
    generator = np.random.default_rng(seed)
    cases = len(per_case)
    offsets = np.arange(_REPLICATES_AT_ONCE)[:, None] * cases
    results = []
    for _ in range(REPLICATES // _REPLICATES_AT_ONCE):
        drawn = generator.integers(cases, size=(_REPLICATES_AT_ONCE, cases))
        multiplicities = np.bincount((drawn + offsets).ravel(), minlength=drawn.size)
        weights = multiplicities.reshape(drawn.shape).astype(np.float64)
        results.append(statistic(np.tensordot(weights, per_case, axes=1)))
    return np.concatenate(results)


def percentile_estimate(value: float, replicates: Floats, cases: int) -> Estimate:
    """`value` with the middle 95% of its replicates, unless that interval would mislead."""
    if cases < MINIMUM_CASES:
        return Estimate(float(value), ci_reason="few_cases")
    defined = replicates[np.isfinite(replicates)]
    dropped = len(replicates) - len(defined)
    ci_reason: IntervalReason = "undefined_replicates"
    if dropped <= MAXIMUM_UNDEFINED_SHARE * len(replicates):
        low, high = np.percentile(defined, [2.5, 97.5])
        if high - low > NEGLIGIBLE:
            return Estimate(float(value), (float(low), float(high)), dropped_replicates=dropped)
        ci_reason = "zero_width"
    return Estimate(float(value), ci_reason=ci_reason, dropped_replicates=dropped)
