"""Bang's and James's blinding indices.

A guess table has a row for each true source, a column for each guessed source in the same order,
and a last column for "don't know".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined

BlindingVerdict = Literal["consistent", "in_doubt", "inconclusive"]

BANG_MARGIN = 0.2


@dataclass(frozen=True)
class Offered:
    """One guess. The case and the sources are places in the array of tables."""

    case: int
    truth: int
    guess: int | None
    offered: Sequence[int]


@dataclass(frozen=True)
class BlindingIndices:
    bang_mean: Estimate
    james: Estimate
    bang: tuple[Estimate, ...]  # one for each source


def measure_blinding(
    tables_by_case: Floats, seed: int, offers: Sequence[Offered] = ()
) -> BlindingIndices:
    """The indices of a cases × sources × (sources + 1) array; every case holds a guess.

    `offers` has each guess again, and is needed if any was among fewer than all the sources.
    """
    cases, sources, _ = tables_by_case.shape
    if not cases or sources < 2:
        missing = undefined("one_source" if cases else "empty_denominator")
        return BlindingIndices(missing, missing, (missing,) * sources)

    per_case = tables_by_case
    indices: Callable[[Floats], Floats] = _indices
    if any(len(each.offered) < sources for each in offers):
        per_case, indices = _by_rival(offers, cases, sources)
    values = indices(per_case.sum(axis=0, keepdims=True))[0]
    replicates = resample(per_case, indices, seed)
    cases_by_source = np.count_nonzero(tables_by_case.sum(axis=2), axis=0)

    def estimate(column: int, reason: Reason, informative_cases: int) -> Estimate:
        if np.isnan(values[column]):
            return undefined(reason)
        value, drawn = values[column], replicates[:, column]
        widening = _widening(informative_cases, means=1 if column else sources)
        drawn = np.clip(value + (drawn - value) * widening, 0 if column == 1 else -1, 1)
        return percentile_estimate(value, drawn, informative_cases)

    return BlindingIndices(
        # A favourite guess cancels out only in the mean over every source on offer.
        bang_mean=estimate(0, "source_missing", cases),
        james=estimate(1, "no_variation", cases),
        bang=tuple(
            estimate(2 + source, "empty_denominator", cases_by_source[source])
            for source in range(sources)
        ),
    )


def blinding_verdict(bang_mean: Estimate) -> BlindingVerdict:
    if bang_mean.ci is None:
        return "inconclusive"
    low, high = bang_mean.ci
    if low >= -BANG_MARGIN and high <= BANG_MARGIN:
        return "consistent"
    return "in_doubt" if low > BANG_MARGIN or high < -BANG_MARGIN else "inconclusive"


def _indices(tables: Floats) -> Floats:
    """For each table: the mean of Bang's indices, James's index, and each of Bang's."""
    sources = tables.shape[1]
    named = tables[:, :, :sources]
    right = named.diagonal(axis1=1, axis2=2)
    wrong = named.sum(axis=2) - right
    bang = divide(right - wrong / (sources - 1), tables.sum(axis=2))

    named_total = named.sum(axis=(1, 2))
    dont_know = 1 - named_total / tables.sum(axis=(1, 2))
    chance = divide((named.sum(axis=1) * named.sum(axis=2)).sum(axis=1), named_total**2)
    kappa = divide(divide(right.sum(axis=1), named_total) - chance, 1 - chance)
    return np.column_stack([bang.mean(axis=1), _james(dont_know, kappa), bang])


def _by_rival(
    offers: Sequence[Offered], cases: int, sources: int
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Counts by case, and what makes the indices of their sums.

    Bang's index is the mean, over a source's rivals, of (right − took that rival) / guesses.
    Counting only the guesses that offered the rival keeps a favourite from raising the mean.
    Two sources weigh by how often they met, and alike both ways, so that it still cancels out.
    """
    truths = {each.truth for each in offers}
    met = sorted({(o.truth, r) for o in offers for r in truths.intersection(o.offered) - {o.truth}})
    column = {pair: place for place, pair in enumerate(met)}
    leads, meetings = np.zeros((2, cases, len(met)))
    totals = np.zeros((cases, 4))
    for each in offers:
        is_right, is_named = each.guess == each.truth, each.guess is not None
        totals[each.case] += (1, is_named, is_right, is_named / len(each.offered))
        for rival in each.offered:
            if (place := column.get((each.truth, rival))) is not None:
                leads[each.case, place] += is_right - (each.guess == rival)
                meetings[each.case, place] += 1
    of_source = np.eye(sources)[[truth for truth, _ in met]]
    reverse = [column.get((rival, truth), 0) for truth, rival in met]
    has_reverse = np.array([(rival, truth) in column for truth, rival in met])

    def indices(sums: Floats) -> Floats:
        leads, meetings = np.split(sums[:, 4:], 2, axis=1)
        one, other = meetings + 0.5, meetings[:, reverse] * has_reverse + 0.5
        weights = (meetings > 0) * one * other / (one + other)
        weighted = weights * np.nan_to_num(divide(leads, meetings))
        bang = divide(weighted @ of_source, weights @ of_source)
        mean = divide(weighted.sum(axis=1), weights.sum(axis=1))
        guesses, named, right, by_chance = sums[:, :4].T
        james = _james(1 - named / guesses, divide(right - by_chance, named - by_chance))
        return np.column_stack([mean, james, bang])

    return np.hstack([totals, leads, meetings]), indices


def _widening(cases: int, means: int) -> float:
    """Replicates vary too little where each of several means rests on a few guesses."""
    from scipy.special import ndtri, stdtrit

    free = max(cases - means, cases / 2)
    return float(np.sqrt(cases / free) * stdtrit(max(cases - 1, 1), 0.975) / ndtri(0.975))


def _james(dont_know: Floats, kappa: Floats) -> Floats:
    return np.where(dont_know == 1, 1.0, (1 + dont_know - (1 - dont_know) * kappa) / 2)
