"""Agreement on numbers. There may be as many values as ratings, so it works from sums."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

import numpy as np

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import Estimate, Floats, divide, undefined


@dataclass(frozen=True)
class IntervalCoefficients:
    alpha: Estimate
    percent_agreement: Estimate  # on the very same number, from 0 to 1
    mean_difference: Estimate  # absolute, between two ratings of an item


def measure_interval_agreement(
    cases: Sequence[Sequence[Sequence[float]]], seed: int
) -> IntervalCoefficients:
    """`cases` holds, for each case and each of its items, the numbers that it was given."""
    paired = [[item for item in case if len(item) >= 2] for case in cases]
    numbers = np.array([number for case in paired for item in case for number in item])
    if not len(numbers):
        missing = undefined("no_pairs")
        return IntervalCoefficients(missing, missing, missing)

    # Alpha ignores origin and unit, and sums of squares are exact only near the mean.
    centre, spread = float(numbers.mean()), float(np.ptp(numbers)) or 1
    per_case = np.zeros((len(paired), 7))
    for row, case in enumerate(paired):
        for item in case:
            per_case[row] += _summarise(item, centre, spread)
    values = _coefficients(per_case.sum(axis=0, keepdims=True))[0]
    replicates = resample(per_case, _coefficients, seed)
    return IntervalCoefficients(
        *(
            undefined("no_variation")
            if np.isnan(value)
            else percentile_estimate(value, replicates[:, column], sum(map(bool, paired)))
            for column, value in enumerate(values)
        )
    )


def _summarise(item: Sequence[float], centre: float, spread: float) -> list[float]:
    scaled = [(number - centre) / spread for number in item]
    gaps = [abs(one - other) for one, other in combinations(item, 2)]
    return [
        len(item),
        sum(scaled),
        sum(number**2 for number in scaled),
        sum((gap / spread) ** 2 for gap in gaps) / (len(item) - 1),
        1,
        fmean(gap == 0 for gap in gaps),
        fmean(gaps),
    ]


def _coefficients(sums: Floats) -> Floats:
    """For each row of summed summaries: alpha, percent agreement and the mean difference."""
    ratings, total, squares, observed, items, same, gaps = sums.T
    variation = squares - divide(total**2, ratings)
    alpha = 1 - divide((ratings - 1) * observed, ratings * variation)
    return np.column_stack([alpha, divide(same, items), divide(gaps, items)])
