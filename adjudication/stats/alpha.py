"""Krippendorff's alpha. This is the only module that imports `krippendorff`, which is GPL."""

from typing import Literal

import krippendorff
import numpy as np

from adjudication.stats.estimate import Estimate, Floats, divide, undefined

Level = Literal["nominal", "ordinal"]

# The library holds items × categories² numbers at once, in several copies.
_LIBRARY_CELL_LIMIT = 10_000_000


def alpha(counts: Floats, level: Level) -> Estimate:
    """Alpha of an items × categories table of rating counts, with categories in scale order."""
    pairable = counts[counts.sum(axis=1) >= 2]
    if not len(pairable):
        return undefined("no_pairs")
    # Unused categories change neither the nominal nor the ordinal distances.
    used = pairable[:, pairable.any(axis=0)]
    items, categories = used.shape
    if categories < 2:
        return undefined("no_variation")
    if items * categories**2 > _LIBRARY_CELL_LIMIT:
        return Estimate(float(alpha_from_coincidences(coincidences(used), level)))
    value = krippendorff.alpha(
        value_counts=used.astype(np.int64),
        value_domain=np.arange(categories),
        level_of_measurement=level,
    )
    return Estimate(float(value))


def coincidences(counts: Floats) -> Floats:
    """The categories × categories coincidence matrix. Items rated once add nothing."""
    pairable = counts[counts.sum(axis=1) >= 2]
    weighted = pairable / (pairable.sum(axis=1, keepdims=True) - 1)
    matrix: Floats = weighted.T @ pairable - np.diag(weighted.sum(axis=0))
    return matrix


def alpha_from_coincidences(matrices: Floats, level: Level) -> Floats:
    """Alpha of each matrix in the last two axes; NaN where it is undefined."""
    totals = matrices.sum(axis=-1)
    if level == "nominal":
        distances = 1 - np.eye(totals.shape[-1])
    else:
        # Ordinal distances depend on the totals, so each replicate has its own.
        midranks = totals.cumsum(axis=-1) - totals / 2
        distances = (midranks[..., :, None] - midranks[..., None, :]) ** 2
    observed = (matrices * distances).sum(axis=(-2, -1))
    expected = (totals[..., :, None] * totals[..., None, :] * distances).sum(axis=(-2, -1))
    return 1 - divide((totals.sum(axis=-1) - 1) * observed, expected)
