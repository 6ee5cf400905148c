"""Lan-DeMets boundaries that spend alpha with the square of the share of cases done."""

from functools import cache, lru_cache
from math import pi, sqrt

import numpy as np
import scipy  # It loads each part at its first use, which spares a server 40 MB until a look.
from numpy.typing import NDArray


@lru_cache(maxsize=4096)
def boundaries(look_sizes: tuple[int, ...], alpha: float) -> tuple[float, ...]:
    """Two-sided, as z. It follows the density of the sum among studies that have gone on."""
    nodes, weights = _quadrature()
    sums, density = np.zeros(1), np.ones(1)
    found, before = [], 0.0
    for size in look_sizes:
        share = size / look_sizes[-1]
        spread, spent = sqrt(share - before), alpha * (share**2 - before**2)
        edge = scipy.optimize.brentq(_overspent, 0, 12, (sums, density, spread, spent))
        found.append(edge / sqrt(share))
        steps = (edge * nodes[:, None] - sums) / spread
        density = edge * weights * (np.exp(-(steps**2) / 2) @ density) / (spread * sqrt(2 * pi))
        sums, before = edge * nodes, share
    return tuple(found)


@cache
def _quadrature() -> tuple[NDArray[np.float64], ...]:
    return tuple(scipy.special.roots_legendre(96))


def _overspent(
    edge: float,
    sums: NDArray[np.float64],
    density: NDArray[np.float64],
    spread: float,
    spent: float,
) -> float:
    return float(2 * density @ scipy.special.ndtr((sums - edge) / spread) - spent)
