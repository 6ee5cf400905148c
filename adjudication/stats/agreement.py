"""Agreement among any number of raters, on categories or numbers, with bootstrap intervals."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from adjudication.stats.alpha import LIBRARY_CELL_LIMIT, alpha
from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined
from adjudication.stats.means import proportions
from adjudication.stats.patterns import Patterns
from adjudication.stats.ratings import Ratings, Scale, sparse_tally, tally

AlphaLabel = Literal["reliable", "tentative", "low"]

DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Coefficients:
    alpha: Estimate
    percent_agreement: Estimate  # from 0 to 1
    # Categories only. The weighted two mean something only on an ordered scale.
    ac1: Estimate | None = None
    ac2_linear: Estimate | None = None
    ac2_quadratic: Estimate | None = None
    fleiss_kappa: Estimate | None = None
    specific_agreement: tuple[Estimate, ...] = ()  # one for each category
    mean_difference: Estimate | None = None  # numbers only: between two ratings of an item


def alpha_label(value: float) -> AlphaLabel:
    rounded = round(value, 12)  # so that rounding error cannot move an exact 0.8 across the line
    return "reliable" if rounded >= 0.8 else "tentative" if rounded >= 0.667 else "low"


def measure_agreement(ratings: Ratings, scale: Scale, seed: int | None) -> Coefficients:
    """Without a seed nothing is resampled."""
    if not scale.labels:
        return measure_interval_agreement(ratings, seed)
    categories, paired_cases = len(scale.labels), ratings.pairable.cases
    if not paired_cases:
        none = undefined("no_pairs")
        return Coefficients(none, none, none, none, none, none, (none,) * categories)

    percent = percent_agreement(ratings, seed)
    ratings = ratings.mirrored(scale.mirror)
    patterns = Patterns(ratings, scale, virtual_items(ratings, scale))
    reasons: list[Reason] = ["no_variation"] * 5
    own, *others = estimates(
        patterns.by_case,
        patterns.coefficients,
        reasons,
        paired_cases,
        seed,
        patterns.virtual,
        categories,
    )
    if own.value is not None and ratings.items * categories**2 <= LIBRARY_CELL_LIMIT:
        counts = tally(ratings.item, ratings.code, (ratings.items, categories))
        points = np.array(scale.points, dtype=np.float64) if scale.points else None
        own = replace(own, value=alpha(counts, scale.level, points).value)
    ac1, linear, quadratic, fleiss = others
    specific = _specific_agreement(ratings, categories, seed)
    return Coefficients(own, percent, ac1, linear, quadratic, fleiss, specific)


def percent_agreement(ratings: Ratings, seed: int | None) -> Estimate:
    """The share of an item's pairs of ratings that agree, averaged over items."""
    size = np.bincount(ratings.item)
    agreeing = np.bincount(ratings.item, ratings.alike) / np.maximum(size * (size - 1), 1)
    table = ratings.by_case(ratings.case_of_item, agreeing, (size >= 2).astype(np.float64))
    return proportions(table[:, :1], table[:, 1:], seed)[0]


def virtual_items(ratings: Ratings, scale: Scale) -> list[tuple[int, int]]:
    """Yes and yes, yes and no, and no and no: for a flag, or a scale that is used like one.

    On a longer scale, the two commonest responses stand for no and yes.
    """
    totals = np.bincount(ratings.pairable.code, minlength=len(scale.labels))
    dominated = len(totals) > 2 and totals.max() >= DOMINANT_SHARE * totals.sum()
    if scale.mirror or not (len(totals) == 2 or dominated):
        return []
    one, other = sorted(np.argsort(-totals, kind="stable")[:2].tolist())
    return [(one, one), (one, other), (other, other)]


def _specific_agreement(
    ratings: Ratings, categories: int, seed: int | None
) -> tuple[Estimate, ...]:
    at = ratings.case, ratings.code, (ratings.cases, categories)
    matched = sparse_tally(*at, ratings.alike / np.maximum(ratings.fellows, 1))
    return tuple(proportions(matched, sparse_tally(*at, np.sign(ratings.fellows)), seed))


def measure_interval_agreement(ratings: Ratings, seed: int | None) -> Coefficients:
    """There may be as many values as ratings, so it works from sums."""
    paired = ratings.pairable
    if not paired.cases:
        missing = undefined("no_pairs")
        return Coefficients(missing, missing, mean_difference=missing)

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
    alpha, gap = estimates(per_case, _alpha_and_gap, ["no_variation"] * 2, paired.cases, seed)
    return Coefficients(alpha, percent_agreement(ratings, seed), mean_difference=gap)


def _alpha_and_gap(sums: Floats) -> Floats:
    """For each row of summed summaries: alpha and the mean difference."""
    ratings, total, squares, observed, items, gaps = sums.T
    variation = squares - divide(total**2, ratings)
    alpha = 1 - divide((ratings - 1) * observed, ratings * variation)
    return np.column_stack([alpha, divide(gaps, items)])
