"""Agreement on numbers. There may be as many values as ratings, so it works from sums."""

from dataclasses import dataclass

import numpy as np

from adjudication.stats.agreement import percent_agreement
from adjudication.stats.estimate import Estimate, Floats, divide, undefined
from adjudication.stats.ratings import Ratings
from adjudication.stats.summed import estimates


@dataclass(frozen=True)
class IntervalCoefficients:
    alpha: Estimate
    percent_agreement: Estimate  # on the very same number, from 0 to 1
    mean_difference: Estimate  # absolute, between two ratings of an item


def measure_interval_agreement(ratings: Ratings, seed: int | None) -> IntervalCoefficients:
    paired = ratings.pairable
    if not paired.cases:
        missing = undefined("no_pairs")
        return IntervalCoefficients(missing, missing, missing)

    # Alpha ignores origin and unit, and sums of squares are exact only near the mean.
    spread = float(np.ptp(paired.value)) or 1
    scaled = (ratings.value - paired.value.mean()) / spread
    counts = (ratings.fellows > 0).astype(np.float64)
    size = np.bincount(ratings.item).astype(np.float64)
    others = np.maximum(size - 1, 1)
    gaps, squares = ratings.gaps()
    of_items = squares / spread**2 / others, np.minimum(size - 1, 1), 2 * gaps / (size * others)
    per_case = np.hstack(
        [
            ratings.by_case(ratings.case, counts, counts * scaled, counts * scaled**2),
            ratings.by_case(ratings.case_of_item, *of_items),
        ]
    )
    alpha, gap = estimates(per_case, _coefficients, ["no_variation"] * 2, paired.cases, seed)
    return IntervalCoefficients(alpha, percent_agreement(ratings, seed), gap)


def _coefficients(sums: Floats) -> Floats:
    """For each row of summed summaries: alpha and the mean difference."""
    ratings, total, squares, observed, items, gaps = sums.T
    variation = squares - divide(total**2, ratings)
    alpha = 1 - divide((ratings - 1) * observed, ratings * variation)
    return np.column_stack([alpha, divide(gaps, items)])
