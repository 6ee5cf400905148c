"""Krippendorff's alpha. This is the only module that imports `krippendorff`, which is GPL."""

from typing import Literal

import krippendorff
import numpy as np

from adjudication.stats.estimate import Estimate, Floats, undefined

Level = Literal["nominal", "ordinal", "interval", "ratio"]

# The library holds items × categories² numbers at once, in several copies.
LIBRARY_CELL_LIMIT = 3_000_000


def alpha(counts: Floats, level: Level, points: Floats | None = None) -> Estimate:
    """Alpha of an items × categories table of rating counts, with categories in scale order.

    Interval and ratio alpha need `points`, each category's number.
    """
    pairable = counts[counts.sum(axis=1) >= 2]
    if not len(pairable):
        return undefined("no_pairs")
    # Unused categories change no distance.
    is_used = pairable.any(axis=0)
    if is_used.sum() < 2:
        return undefined("no_variation")
    domain = np.arange(is_used.sum(), dtype=np.float64)
    if level in ("interval", "ratio"):
        if points is None:
            raise ValueError("Interval and ratio alpha need each category's number.")
        domain = points[is_used]
    value = krippendorff.alpha(
        value_counts=pairable[:, is_used].astype(np.int64),
        value_domain=domain,
        level_of_measurement=level,
    )
    return Estimate(float(value))
