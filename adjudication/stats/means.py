"""Means and shares over cases, with intervals."""

from dataclasses import dataclass

import numpy as np

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, divide, undefined

# A bootstrap cannot draw events that it has not seen, so it understates what a rare one allows.
MINIMUM_EVENT_CASES = 5


@dataclass(frozen=True, kw_only=True)
class Share(Estimate):
    """The estimate of `count` out of `total`, which come from `cases` cases."""

    count: int
    total: int
    cases: int


def means(sums: Floats, totals: Floats, seed: int) -> list[Estimate]:
    """For each column of two cases × columns tables, the ratio of their sums."""
    if not totals.any():
        return [undefined("empty_denominator")] * totals.shape[1]
    values = divide(sums.sum(axis=0), totals.sum(axis=0))
    replicates = resample(
        np.stack([sums, totals], axis=1), lambda both: divide(both[:, 0], both[:, 1]), seed
    )
    return [
        percentile_estimate(values[column], replicates[:, column], cases)
        if cases
        else undefined("empty_denominator")
        for column, cases in enumerate(np.count_nonzero(totals, axis=0))
    ]


def proportions(events: Floats, totals: Floats, seed: int) -> list[Estimate]:
    """Like `means`, for values from 0 to 1: exact where each case is one yes or no."""
    estimates = means(events, totals, seed)
    for column, (hits, trials) in enumerate(zip(events.T, totals.T, strict=True)):
        estimate = estimates[column]
        rarer_cases = min((hits > NEGLIGIBLE).sum(), (trials - hits > NEGLIGIBLE).sum())
        if trials.any() and is_binary(trials) and is_binary(hits):
            estimates[column] = Estimate(
                estimate.value, exact_bounds(int(hits.sum()), int(trials.sum()), tail=0.025)
            )
        elif estimate.ci and rarer_cases < MINIMUM_EVENT_CASES:
            estimates[column] = Estimate(estimate.value, ci_reason="rare_event")
    return estimates


def shares(events: Floats, totals: Floats, seed: int) -> list[Share]:
    """`proportions` of whole counts, with those counts."""
    return [
        Share(
            **vars(estimate),
            count=int(events[:, column].sum()),
            total=int(totals[:, column].sum()),
            cases=int(np.count_nonzero(totals[:, column])),
        )
        for column, estimate in enumerate(proportions(events, totals, seed))
    ]


def exact_share(count: int, cases: int) -> Share:
    """Of cases, each of which is one yes or no."""
    if not cases:
        return Share(None, reason="empty_denominator", count=0, total=0, cases=0)
    interval = exact_bounds(count, cases, tail=0.025)
    return Share(count / cases, interval, count=count, total=cases, cases=cases)


def is_binary(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def exact_bounds(events: int, cases: int, tail: float) -> tuple[float, float]:
    """Clopper-Pearson bounds, each of which errs with a probability of at most `tail`."""
    from scipy.special import betaincinv

    low = betaincinv(events, cases - events + 1, tail) if events else 0.0
    high = betaincinv(events + 1, cases - events, 1 - tail) if events < cases else 1.0
    return float(low), float(high)
