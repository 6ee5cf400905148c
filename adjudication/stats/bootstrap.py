"""The case bootstrap, for any statistic that is a function of sums over cases."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import prod
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.estimate import (
    NEGLIGIBLE,
    Estimate,
    Floats,
    Grid,
    IntervalReason,
    Reason,
    undefined,
)

REPLICATES = 2000
MINIMUM_CASES = 10
MAXIMUM_UNDEFINED_SHARE = 0.05
_MOST_COLUMNS_AT_ONCE = 200
# A case is drawn once on average, so a byte holds its count.
Counts = NDArray[np.uint8]

_REPLICATES_AT_ONCE = 100
_MOST_BYTES_KEPT = 64_000_000

# A report asks for the same few draws dozens of times, and drawing costs more than summing.
_kept: dict[tuple[int, int, int], list[Counts]] = {}
_lock = Lock()


def resample(per_case: Grid, statistic: Callable[[Floats], Floats], seed: int) -> Floats:
    """Apply `statistic` to each replicate's sum of `per_case`, whose first axis is the cases.

    `statistic` takes and returns arrays whose first axis is the replicates. The draw depends
    only on the seed and the number of cases, so all systems share it.
    """
    cases, *shape = per_case.shape
    columns = per_case.reshape(cases, prod(shape))
    return np.concatenate(
        [
            statistic((weights @ columns).reshape(len(weights), *shape))
            for weights in draws(REPLICATES, cases, seed)
        ]
    )


def virtual_chance(seed: int) -> np.random.Generator:
    """For the weights of what is added to a replicate. It is independent of the cases drawn."""
    return np.random.default_rng([seed, 1])


def around_value(estimate: Estimate) -> Estimate:
    """What was added to the replicates can leave the estimate itself just outside them."""
    if estimate.ci is None or estimate.value is None:
        return estimate
    low, high = estimate.ci
    return replace(estimate, ci=(min(low, estimate.value), max(high, estimate.value)))


def percentile_estimate(value: float, replicates: Floats, cases: int) -> Estimate:
    """`value` with the middle 95% of its replicates, unless that interval would mislead."""
    if cases < MINIMUM_CASES:
        return Estimate(float(value), ci_reason="few_cases")
    defined = replicates[np.isfinite(replicates)]
    dropped = len(replicates) - len(defined)
    ci_reason: IntervalReason = "undefined_replicates"
    if dropped <= MAXIMUM_UNDEFINED_SHARE * len(replicates):
        low, high = _middle(defined)
        if high - low > NEGLIGIBLE:
            return Estimate(float(value), (low, high), dropped_replicates=dropped)
        ci_reason = "zero_width"
    return Estimate(float(value), ci_reason=ci_reason, dropped_replicates=dropped)


def _middle(values: Floats) -> tuple[float, float]:
    """As `np.percentile(values, [2.5, 97.5])`, whose generality takes ten times as long."""
    ordered, last = np.sort(values), len(values) - 1

    def quantile(share: float) -> float:
        below, part = divmod(last * share, 1)
        low, high = ordered[int(below)], ordered[min(int(below) + 1, last)]
        return float(low + (high - low) * part if part < 0.5 else high - (high - low) * (1 - part))

    return quantile(0.025), quantile(0.975)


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
    if not per_case.shape[0]:
        return [undefined("empty_denominator")] * len(reasons)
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


def draws(replicates: int, cases: int, seed: int) -> Iterator[Floats]:
    """How often each replicate draws each case, a hundred at a time. Only the arguments matter."""
    source = _remembered if replicates * cases <= _MOST_BYTES_KEPT else _draw
    for counts in source(replicates, cases, seed):
        yield counts.astype(np.float64)


def _remembered(replicates: int, cases: int, seed: int) -> list[Counts]:
    key = replicates, cases, seed
    with _lock:
        # Put back last, so that the least recently used is the first to go.
        drawn = _kept[key] = _kept.pop(key, []) or list(_draw(*key))
        while sum(rows * columns for rows, columns, _ in _kept) > _MOST_BYTES_KEPT:
            del _kept[next(iter(_kept))]
        return drawn


def _draw(replicates: int, cases: int, seed: int) -> Iterator[Counts]:
    generator = np.random.default_rng(seed)
    offsets = np.arange(_REPLICATES_AT_ONCE)[:, None] * cases
    for _ in range(replicates // _REPLICATES_AT_ONCE):
        drawn = generator.integers(cases, size=(_REPLICATES_AT_ONCE, cases))
        counts = np.bincount((drawn + offsets).ravel(), minlength=drawn.size)
        yield counts.reshape(drawn.shape).astype(np.uint8)
