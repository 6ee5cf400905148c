"""How often each replicate of the bootstrap draws each case."""

from collections.abc import Iterator
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.estimate import Floats

# A case is drawn once on average, so a byte holds its count.
Counts = NDArray[np.uint8]

_REPLICATES_AT_ONCE = 100
_MOST_BYTES_KEPT = 64_000_000

# A report asks for the same few draws dozens of times, and drawing costs more than summing.
_kept: dict[tuple[int, int, int], list[Counts]] = {}
_lock = Lock()


def draws(replicates: int, cases: int, seed: int) -> Iterator[Floats]:
    """Replicates × cases, a hundred replicates at a time. They depend only on the arguments."""
    source = _remembered if replicates * cases <= _MOST_BYTES_KEPT else _draw
    for counts in source(replicates, cases, seed):
        yield counts.astype(np.float64)


def _remembered(replicates: int, cases: int, seed: int) -> list[Counts]:
    key = replicates, cases, seed
    with _lock:
        # Put back last, so that the least recently used is the first to go.
        drawn = _kept[key] = _kept.pop(key, []) or list(_draw(*key))
        while sum(rows * columns for rows, columns, _ in _kept) > _MOST_BYTES_KEPT:
            del _kept[next(iter(_kept))]
        return drawn


def _draw(replicates: int, cases: int, seed: int) -> Iterator[Counts]:
    generator = np.random.default_rng(seed)
    offsets = np.arange(_REPLICATES_AT_ONCE)[:, None] * cases
    for _ in range(replicates // _REPLICATES_AT_ONCE):
        drawn = generator.integers(cases, size=(_REPLICATES_AT_ONCE, cases))
        counts = np.bincount((drawn + offsets).ravel(), minlength=drawn.size)
        yield counts.reshape(drawn.shape).astype(np.uint8)
