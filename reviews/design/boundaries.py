"""Lan-DeMets boundaries that spend alpha with the square of the share of cases done."""

from functools import lru_cache
from math import pi, sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import ndtr, roots_legendre

_NODES, _WEIGHTS = roots_legendre(96)


@lru_cache(maxsize=4096)
def boundaries(look_sizes: tuple[int, ...], alpha: float) -> tuple[float, ...]:
    """Two-sided, as z. It follows the density of the sum among studies that have gone on."""
    sums, density = np.zeros(1), np.ones(1)
    found, before = [], 0.0
    for size in look_sizes:
        share = size / look_sizes[-1]
        spread, spent = sqrt(share - before), alpha * (share**2 - before**2)
        edge = brentq(_overspent, 0, 12, (sums, density, spread, spent))
        found.append(edge / sqrt(share))
        steps = (edge * _NODES[:, None] - sums) / spread
        density = edge * _WEIGHTS * (np.exp(-(steps**2) / 2) @ density) / (spread * sqrt(2 * pi))
        sums, before = edge * _NODES, share
    return tuple(found)


def _overspent(
    edge: float,
    sums: NDArray[np.float64],
    density: NDArray[np.float64],
    spread: float,
    spent: float,
) -> float:
    return float(2 * density @ ndtr((sums - edge) / spread) - spent)
