"""Krippendorff's alpha. This is the only module that imports `krippendorff`, which is GPL."""

from typing import Literal

import krippendorff
import numpy as np

from adjudication.stats.estimate import Estimate, Floats, divide, undefined

Level = Literal["nominal", "ordinal", "interval", "ratio"]

# The library holds items × categories² numbers at once, in several copies.
_LIBRARY_CELL_LIMIT = 10_000_000


def alpha(counts: Floats, level: Level, points: Floats | None = None) -> Estimate:
    """Alpha of an items × categories table of rating counts, with categories in scale order.

    Interval and ratio alpha need `points`, each category's number.
    """
    pairable = counts[counts.sum(axis=1) >= 2]
    if not len(pairable):
        return undefined("no_pairs")
    # Unused categories change no distance.
    is_used = pairable.any(axis=0)
    used = pairable[:, is_used]
    items, categories = used.shape
    if categories < 2:
        return undefined("no_variation")
    domain = np.arange(categories, dtype=np.float64)
    if level in ("interval", "ratio"):
        domain = _required(points)[is_used]
    if items * categories**2 > _LIBRARY_CELL_LIMIT:
        return Estimate(float(alpha_from_coincidences(coincidences(used), level, domain)))
    value = krippendorff.alpha(
        value_counts=used.astype(np.int64),
        value_domain=domain,
        level_of_measurement=level,
    )
    return Estimate(float(value))


def coincidences(counts: Floats) -> Floats:
    """The categories × categories coincidence matrix. Items rated once add nothing."""
    pairable = counts[counts.sum(axis=1) >= 2]
    weighted = pairable / (pairable.sum(axis=1, keepdims=True) - 1)
    matrix: Floats = weighted.T @ pairable - np.diag(weighted.sum(axis=0))
    return matrix


def alpha_from_coincidences(matrices: Floats, level: Level, points: Floats | None = None) -> Floats:
    """Alpha of each matrix in the last two axes; NaN where it is undefined."""
    totals = matrices.sum(axis=-1)
    if level != "ordinal":
        distances = fixed_distances(level, totals.shape[-1], points)
    else:
        # Ordinal distances depend on the totals, so each replicate has its own.
        midranks = totals.cumsum(axis=-1) - totals / 2
        distances = (midranks[..., :, None] - midranks[..., None, :]) ** 2
    observed = (matrices * distances).sum(axis=(-2, -1))
    expected = (totals[..., :, None] * totals[..., None, :] * distances).sum(axis=(-2, -1))
    return 1 - divide((totals.sum(axis=-1) - 1) * observed, expected)


def fixed_distances(level: Level, categories: int, points: Floats | None) -> Floats:
    """For any level but ordinal. The greatest is 1, so that a tiny unit is not taken for zero."""
    if level == "nominal":
        return 1 - np.eye(categories)
    numbers = _required(points)
    gaps = numbers[:, None] - numbers
    if level == "ratio":
        gaps = gaps / np.where(gaps == 0, 1, numbers[:, None] + numbers)
    distances: Floats = (gaps / (gaps.max() or 1)) ** 2
    return distances


def _required(points: Floats | None) -> Floats:
    if points is None:
        raise ValueError("Interval and ratio alpha need each category's number.")
    return points
