"""Bang's and James's blinding indices.

A guess table has a row for each true source, a column for each guessed source in the same order,
and a last column for "don't know".
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined

BlindingVerdict = Literal["consistent", "in_doubt", "inconclusive"]

BANG_MARGIN = 0.2


@dataclass(frozen=True)
class BlindingIndices:
    bang_mean: Estimate
    james: Estimate
    bang: tuple[Estimate, ...]  # one for each source


def measure_blinding(tables_by_case: Floats, seed: int) -> BlindingIndices:
    """The indices of a cases × sources × (sources + 1) array; every case holds a guess."""
    cases, sources, _ = tables_by_case.shape
    if not cases or sources < 2:
        missing = undefined("one_source" if cases else "empty_denominator")
        return BlindingIndices(missing, missing, (missing,) * sources)

    values = _indices(tables_by_case.sum(axis=0, keepdims=True))[0]
    replicates = resample(tables_by_case, _indices, seed)
    cases_by_source = np.count_nonzero(tables_by_case.sum(axis=2), axis=0)

    def estimate(column: int, reason: Reason, informative_cases: int) -> Estimate:
        if np.isnan(values[column]):
            return undefined(reason)
        return percentile_estimate(values[column], replicates[:, column], informative_cases)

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
    james = np.where(named_total == 0, 1.0, (1 + dont_know - (1 - dont_know) * kappa) / 2)
    return np.column_stack([bang.mean(axis=1), james, bang])
