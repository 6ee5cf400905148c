"""Agreement among any number of raters on a scale of categories, with case-bootstrap intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from adjudication.stats.alpha import alpha, alpha_from_coincidences, fixed_distances
from adjudication.stats.estimate import Estimate, Floats, Reason, divide, undefined
from adjudication.stats.ratings import Ratings, Scale, tally
from adjudication.stats.summed import estimates

AlphaLabel = Literal["reliable", "tentative", "low"]

# Ordinal replicates need a categories × categories matrix for every case.
_MOST_RESAMPLED_CELLS = 20_000_000


@dataclass(frozen=True)
class Coefficients:
    alpha: Estimate
    percent_agreement: Estimate  # from 0 to 1
    ac1: Estimate
    # The weighted two mean something only on an ordered scale.
    ac2_linear: Estimate
    ac2_quadratic: Estimate
    fleiss_kappa: Estimate
    specific_agreement: tuple[Estimate, ...]  # one for each category


def alpha_label(value: float) -> AlphaLabel:
    rounded = round(value, 12)  # so that rounding error cannot move an exact 0.8 across the line
    return "reliable" if rounded >= 0.8 else "tentative" if rounded >= 0.667 else "low"


def weights(categories: int) -> Floats:
    """Identity, linear and quadratic weights over the declared points, used or not."""
    places = np.arange(categories)
    gaps = np.abs(places[:, None] - places) / max(categories - 1, 1)
    return np.stack([np.eye(categories), 1 - gaps, 1 - gaps**2])


def measure_agreement(ratings: Ratings, scale: Scale, seed: int | None) -> Coefficients:
    """Without a seed there are no intervals."""
    categories, paired_cases = len(scale.labels), ratings.pairable.cases
    if not paired_cases:
        none = undefined("no_pairs")
        return Coefficients(none, none, none, none, none, none, (none,) * categories)

    ratings = ratings.mirrored(scale.mirror)
    if scale.level == "ordinal" and ratings.cases * categories**2 > _MOST_RESAMPLED_CELLS:
        ratings, seed = replace(ratings, case=np.zeros_like(ratings.case)), None
    reasons: list[Reason] = ["no_variation"] * 6
    reasons += ["empty_denominator"] * categories
    found = estimates(*case_sums(ratings, scale), reasons, paired_cases, seed)
    reported = alpha(_counts(ratings, categories), scale.level, _points(scale))
    own, percent, ac1, linear, quadratic, fleiss, *specific = found
    if reported.value is not None and own.value is not None:
        reported = replace(own, value=reported.value)
    return Coefficients(reported, percent, ac1, linear, quadratic, fleiss, tuple(specific))


def case_sums(ratings: Ratings, scale: Scale) -> tuple[Floats, Callable[[Floats], Floats]]:
    """A row for each case, and the function from sums of such rows to the `Coefficients`."""
    q, case = len(scale.labels), ratings.case
    size = np.bincount(ratings.item)[ratings.item].astype(np.float64)
    one, other = ratings.pairs
    a, b, pair_case = ratings.code[one], ratings.code[other], case[one]
    coincidence = 2 / (size[one] - 1)  # A pair coincides in both orders.
    credit = weights(q)
    shape = (ratings.cases, q)
    if scale.level == "ordinal":
        distances = None
        apart = tally(pair_case, a * q + b, (ratings.cases, q * q), coincidence)
    else:
        distances = fixed_distances(scale.level, q, _points(scale))
        apart = ratings.by_case(pair_case, coincidence * distances[a, b])
    blocks = [
        ratings.by_case(pair_case, *(credit[:, a, b] * coincidence / size[one])),
        ratings.by_case(case, (size >= 2) / size),
        tally(case, ratings.code, shape, 1 / size),
        tally(case, ratings.code, shape, (size >= 2).astype(np.float64)),
        tally(pair_case, a, shape, coincidence * (a == b)),
        apart,
    ]
    ends = np.cumsum([block.shape[1] for block in blocks])
    columns = [slice(end - block.shape[1], end) for block, end in zip(blocks, ends, strict=True)]
    chance_of_spread = credit.sum(axis=(1, 2)) / (q * (q - 1)) if q > 1 else np.full(3, np.nan)

    def coefficients(sums: Floats) -> Floats:
        agreeing, pairable_items, shares, totals, same, apart = (sums[:, c] for c in columns)
        if distances is None:
            halves = apart.reshape(-1, q, q) / 2
            alphas = alpha_from_coincidences(halves + halves.transpose(0, 2, 1), "ordinal")
        else:
            expected = ((totals @ distances) * totals).sum(axis=1)
            alphas = 1 - divide((totals.sum(axis=1) - 1) * apart[:, 0], expected)
        observed = divide(agreeing, pairable_items)
        alike = ((shares / shares.sum(axis=1, keepdims=True)) ** 2).sum(axis=1)
        chance = (1 - alike)[:, None] * chance_of_spread
        # Variation on items rated once must not make a kappa of 1.
        fleiss = np.where(np.isnan(alphas), np.nan, divide(observed[:, 0] - alike, 1 - alike))
        gwet = divide(observed - chance, 1 - chance)
        return np.column_stack([alphas, observed[:, 0], gwet, fleiss, divide(same, totals)])

    return np.hstack(blocks), coefficients


def _counts(ratings: Ratings, categories: int) -> Floats:
    return tally(ratings.item, ratings.code, (ratings.items, categories))


def _points(scale: Scale) -> Floats | None:
    return np.array(scale.points, dtype=np.float64) if scale.points else None
