"""Nested means with each rater left out in turn, touching only what that rater changes."""

from collections.abc import Sequence

import numpy as np

from adjudication.stats.estimate import Floats, divide
from adjudication.stats.ratings import Indices


def nested_means_without(
    values: Floats, parents: Sequence[Indices], rater: Indices, changed: Indices, to: Floats
) -> Floats:
    """Raters × the last level's means, where each of `parents` groups the level before it.

    Without `rater[i]`, `values[changed[i]]` becomes `to[i]`, or is gone if that is NaN.
    """
    raters = int(rater.max()) + 1
    for parent in parents:
        sums, counts = np.bincount(parent, values), np.bincount(parent)
        touched, slot = np.unique(rater * len(sums) + parent[changed], return_inverse=True)
        shift = np.bincount(slot, np.nan_to_num(to) - values[changed])
        gone = np.bincount(slot, np.isnan(to))
        rater, changed = np.divmod(touched, len(sums))
        to = divide(
            (sums[changed] + shift).astype(np.float64), (counts[changed] - gone).astype(np.float64)
        )
        values = sums / counts
    table = np.tile(values, (raters, 1))
    table[rater, changed] = to
    return table
