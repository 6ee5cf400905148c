"""Agreement on numbers. There may be as many values as ratings, so it works from sums."""

from dataclasses import dataclass

import numpy as np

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
    size = np.bincount(ratings.item)[ratings.item].astype(np.float64)
    counts = (size >= 2).astype(np.float64)
    one, other = ratings.pairs
    gaps = np.abs(ratings.value[one] - ratings.value[other])
    share = 2 / (size[one] * (size[one] - 1))  # of its item's pairs
    squared_gaps = (gaps / spread) ** 2 / (size[one] - 1)
    per_case = np.hstack(
        [
            ratings.by_case(ratings.case, counts, counts * scaled, counts * scaled**2),
            ratings.by_case(
                ratings.case[one], squared_gaps, share, share * (gaps == 0), share * gaps
            ),
        ]
    )
    return IntervalCoefficients(
        *estimates(per_case, _coefficients, ["no_variation"] * 3, paired.cases, seed)
    )


def _coefficients(sums: Floats) -> Floats:
    """For each row of summed summaries: alpha, percent agreement and the mean difference."""
    ratings, total, squares, observed, items, same, gaps = sums.T
    variation = squares - divide(total**2, ratings)
    alpha = 1 - divide((ratings - 1) * observed, ratings * variation)
    return np.column_stack([alpha, divide(same, items), divide(gaps, items)])
