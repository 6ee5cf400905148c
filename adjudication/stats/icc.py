"""Shrout and Fleiss's ICC(2,1): absolute agreement of single ratings."""

import numpy as np

from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import Estimate, Floats, divide
from adjudication.stats.ratings import Ratings, Scale, tally


def is_complete(ratings: Ratings) -> bool:
    """Two or more raters have each rated every one of two or more items."""
    raters = len(np.unique(ratings.rater))
    return min(raters, ratings.items) >= 2 and len(ratings.value) == raters * ratings.items


def measure_icc(ratings: Ratings, scale: Scale, seed: int | None) -> Estimate:
    if not is_complete(ratings):
        raise ValueError("The ICC needs every rater's rating of every item.")
    return estimates(anova_sums(ratings, scale), _icc, ["no_variation"], ratings.cases, seed)[0]


def anova_sums(ratings: Ratings, scale: Scale) -> Floats:
    """For each case: its items, squared item totals, squared ratings, and each rater's total."""
    numbers = np.array(scale.points)[ratings.code] if scale.points else ratings.value
    # The ICC ignores origin and unit, and sums of squares are exact only near the mean.
    numbers = (numbers - numbers.mean()) / (np.ptp(numbers) or 1)
    raters, rater = np.unique(ratings.rater, return_inverse=True)
    totals = np.bincount(ratings.item, numbers).astype(np.float64)
    return np.hstack(
        [
            ratings.by_case(ratings.case_of_item, np.ones(ratings.items), totals**2),
            ratings.by_case(ratings.case, numbers**2),
            tally(ratings.case, rater, (ratings.cases, len(raters)), numbers),
        ]
    )


def mean_squares(sums: Floats) -> tuple[Floats, Floats, Floats]:
    """Of items, raters and error, for each row of summed `anova_sums`."""
    (n, item_squares, squares), by_rater = sums[:, :3].T, sums[:, 3:]
    k = by_rater.shape[1]
    correction = by_rater.sum(axis=1) ** 2 / (n * k)
    items = item_squares / k - correction
    raters = (by_rater**2).sum(axis=1) / n - correction
    error = squares - correction - items - raters
    return divide(items, n - 1), raters / (k - 1), divide(error, (n - 1) * (k - 1))


def _icc(sums: Floats) -> Floats:
    items, raters, error = mean_squares(sums)
    n, k = sums[:, 0], sums.shape[1] - 3
    return divide(items - error, items + (k - 1) * error + k * (raters - error) / n)[:, None]
