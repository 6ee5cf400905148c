from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from adjudication.stats.bootstrap import REPLICATES, draws, percentile_estimate
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, Grid, divide, undefined

# A bootstrap cannot draw events that it has not seen, so it understates what a rare one allows.
RARE_BELOW_CASES = 20


@dataclass(frozen=True, kw_only=True)
class Share(Estimate):
    """The estimate of `count` out of `total`, which come from `cases` cases."""

    count: int
    total: int
    cases: int


def summed_by_case(
    cases: Iterable[str], columns: int, counts: Iterable[tuple[str, int, float, float]]
) -> tuple[Floats, Floats]:
    """Tables for `means`, from rows of a case, a column, and what to add to its sum and total."""
    rows = {case: row for row, case in enumerate(sorted(set(cases)))}
    sums, totals = np.zeros((2, len(rows), columns))
    for case, column, value, total in counts:
        sums[rows[case], column] += value
        totals[rows[case], column] += total
    return sums, totals


def means(sums: Grid, totals: Grid, seed: int) -> list[Estimate]:
    """For each column of two cases × columns tables, the ratio of their sums."""
    own_cases = (totals != 0).sum(axis=0)
    if not own_cases.any():
        return [undefined("empty_denominator")] * totals.shape[1]
    values = divide(sums.sum(axis=0), totals.sum(axis=0))
    drawn = draws(REPLICATES, totals.shape[0], seed)
    replicates = np.concatenate([divide(times @ sums, times @ totals) for times in drawn])
    return [
        percentile_estimate(values[column], replicates[:, column], cases)
        if cases
        else undefined("empty_denominator")
        for column, cases in enumerate(own_cases)
    ]


def proportions(events: Grid, totals: Grid, seed: int | None) -> list[Estimate]:
    """Like `means`, for shares. Every share's interval is chosen here.

    It is exact where each case is one yes or no, where one outcome is rare, and where the
    replicates never vary. Without a seed, the others have none.
    """
    hits, trials, squares = (table.sum(axis=0) for table in (events, totals, totals * totals))
    rarer = np.minimum(*((table > NEGLIGIBLE).sum(axis=0) for table in (events, totals - events)))
    fractions = (abs(events * events - events) + abs(totals * totals - totals)).sum(axis=0)
    common = np.flatnonzero((rarer >= RARE_BELOW_CASES) & (fractions > NEGLIGIBLE)).tolist()
    if seed is None:
        found = {column: Estimate(float(hits[column] / trials[column])) for column in common}
    else:
        drawn = means(events[:, common], totals[:, common], seed)
        found = {column: one for column, one in zip(common, drawn, strict=True) if one.ci}
    return [
        found.get(column) or _exact(hits[column], trials[column], squares[column])
        for column in range(len(hits))
    ]


def _exact(hits: float, trials: float, squares: float) -> Estimate:
    """As if all of a case went one way. Cases of unequal size are worth fewer than their number."""
    if not trials:
        return undefined("empty_denominator")
    share, cases = min(float(hits / trials), 1.0), trials**2 / squares
    return Estimate(share, exact_bounds(share * cases, cases, tail=0.025))


def shares(events: Floats, totals: Floats, seed: int | None) -> list[Share]:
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
    return Share(**vars(_exact(count, cases, cases)), count=count, total=cases, cases=cases)


def is_binary(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def exact_bounds(events: float, cases: float, tail: float) -> tuple[float, float]:
    """Clopper-Pearson bounds, each of which errs with a probability of at most `tail`."""
    from scipy.special import betaincinv

    low = betaincinv(events, cases - events + 1, tail) if events > NEGLIGIBLE else 0.0
    high = betaincinv(events + 1, cases - events, 1 - tail) if cases - events > NEGLIGIBLE else 1.0
    return float(low), float(high)
