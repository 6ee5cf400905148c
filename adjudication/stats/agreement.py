"""Agreement coefficients with their case-bootstrap intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from adjudication.stats.alpha import Level, alpha, alpha_from_coincidences, coincidences
from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined

AlphaLabel = Literal["reliable", "tentative", "low"]


@dataclass(frozen=True)
class Coefficients:
    alpha: Estimate
    percent_agreement: Estimate  # from 0 to 1
    ac1: Estimate
    specific_agreement: tuple[Estimate, ...]  # one for each category


def alpha_label(value: float) -> AlphaLabel:
    rounded = round(value, 12)  # so that rounding error cannot move an exact 0.8 across the line
    return "reliable" if rounded >= 0.8 else "tentative" if rounded >= 0.667 else "low"


def measure_agreement(
    cases: Sequence[Floats], categories: int, level: Level, seed: int
) -> Coefficients:
    """Each case is an items × categories table of counts over all declared categories, in order.

    Every item has at least one rating.
    """
    paired_cases = sum(bool((counts.sum(axis=1) >= 2).any()) for counts in cases)
    if not paired_cases:
        missing = undefined("no_pairs")
        return Coefficients(missing, missing, missing, (missing,) * categories)

    per_case = np.array([_summarise(counts) for counts in cases])
    values = _coefficients(per_case.sum(axis=0, keepdims=True), categories, level)[0]
    replicates = resample(per_case, lambda sums: _coefficients(sums, categories, level), seed)
    reported_alpha = alpha(np.concatenate(cases), level)
    values[0] = np.nan if reported_alpha.value is None else reported_alpha.value

    def estimate(column: int, reason: Reason) -> Estimate:
        if np.isnan(values[column]):
            return undefined(reason)
        return percentile_estimate(values[column], replicates[:, column], paired_cases)

    return Coefficients(
        alpha=estimate(0, "no_variation"),
        percent_agreement=estimate(1, "no_pairs"),
        ac1=estimate(2, "no_variation"),
        specific_agreement=tuple(
            estimate(3 + category, "empty_denominator") for category in range(categories)
        ),
    )


def _summarise(counts: Floats) -> Floats:
    """All that the coefficients need from one case, as a row that can be summed over cases."""
    ratings = counts.sum(axis=1)
    pairable = ratings >= 2
    agreeing_pairs = (counts * (counts - 1)).sum(axis=1)[pairable]
    all_pairs = (ratings * (ratings - 1))[pairable]
    return np.concatenate(
        [
            [(agreeing_pairs / all_pairs).sum(), pairable.sum(), len(counts)],
            (counts / ratings[:, None]).sum(axis=0),
            coincidences(counts).ravel(),
        ]
    )


def _coefficients(sums: Floats, categories: int, level: Level) -> Floats:
    """For each row of summed summaries: alpha, percent agreement, AC1, specific agreements."""
    agreement, pairable_items, rated_items = sums[:, :3].T
    prevalence = sums[:, 3 : 3 + categories] / rated_items[:, None]
    matrices = sums[:, 3 + categories :].reshape(-1, categories, categories)

    observed = divide(agreement, pairable_items)
    chance = divide((prevalence * (1 - prevalence)).sum(axis=1), np.array(categories - 1.0))
    return np.column_stack(
        [
            alpha_from_coincidences(matrices, level),
            observed,
            divide(observed - chance, 1 - chance),
            divide(matrices.diagonal(axis1=1, axis2=2), matrices.sum(axis=2)),
        ]
    )
