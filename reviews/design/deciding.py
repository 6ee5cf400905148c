"""The tests at a look, and what follows from them.

Arrays run over studies first, so that a simulation makes thousands of looks at once. Pairs of
systems are in the order of `pairs_of`.
"""

from dataclasses import dataclass, replace
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from reviews.design.boundaries import boundaries
from reviews.design.terms import ALPHA, Design

Array = NDArray[Any]

_NEGLIGIBLE = 1e-9
_FEW_DIFFERING = 20  # cases, below which the variance of a test of non-inferiority is raised
_HOPE = 1.2816  # A pair with under a tenth's chance of being decided in the end is given up.


def pairs_of(systems: int) -> tuple[Array, Array]:
    first, second = np.triu_indices(systems, 1)
    return first, second


def sums_of(scores: Array) -> Array:
    """From studies × cases × systems, with NaN where a score is missing. Those of lots add up."""
    first, second = pairs_of(scores.shape[2])
    gaps = scores[..., first] - scores[..., second]
    shared = ~np.isnan(gaps)
    gaps = np.where(shared, gaps, 0)
    parts = shared, gaps, gaps**2, np.abs(gaps) > _NEGLIGIBLE, gaps * gaps * gaps
    return np.stack([part.sum(axis=1, dtype=float) for part in parts])


class PairTests(NamedTuple):
    cases: Array
    difference: Array  # the first system minus the second
    error: Array
    t: Array
    z: Array  # with the same tail area, which is what meets the boundary


def pair_tests(design: Design, sums: Array) -> PairTests:
    cases, total, squares, differing, cubes = sums
    count, freedom = np.maximum(cases, 1), np.maximum(cases - 1, 1)
    mean = total / count
    if design.aim == "non-inferior":
        margin = design.margin
        # Ratings that rarely differ would otherwise pass a worse system on a lucky run of ties.
        unseen = margin * (design.span - margin) * (differing < _FEW_DIFFERING)
        variance, differing = squares / count + 2 * margin * mean + margin**2 + unseen, cases
        if design.changed is not None:
            variance = variance + _of_rare_losses(mean, squares / count, cubes / count, margin)
    else:
        variance = (squares - total * mean) / freedom
    error = np.sqrt(np.maximum(variance, 0) / count)
    lead = np.where(np.abs(mean + design.margin) > _NEGLIGIBLE, mean + design.margin, 0)
    t = lead / np.maximum(error, _NEGLIGIBLE) * (cases > 1)
    # No tail is smaller than a coin's chance of sending all the cases that differ one way.
    tail = np.maximum(scipy.special.stdtr(freedom, -np.abs(t)), 0.5 ** np.clip(differing, 1, 1000))
    return PairTests(cases, mean, error, t, np.sign(t) * np.abs(scipy.special.ndtri(tail)))


def _of_rare_losses(mean: Array, squares: Array, cubes: Array, margin: float) -> Array:
    """A round's loss may sit in a few cases, and a sample that has too few also varies too little.

    Tilting it back to the margin adds this much variance. With no skew to the bad side, it is 0.
    """
    spread, skew = squares - mean**2, cubes - 3 * mean * squares + 2 * mean**3
    added: Array = np.maximum(-skew, 0) / np.maximum(spread, _NEGLIGIBLE)
    return added * np.maximum(mean + margin, 0)


def half_widths(design: Design, look: int, tests: PairTests) -> Array:
    """Of the repeated intervals, which hold at every look and for all pairs at once."""
    boundary = boundaries(design.look_sizes, ALPHA / tests.cases.shape[1])[look]
    tail = scipy.special.ndtr(-boundary)
    widths: Array = -scipy.special.stdtrit(np.maximum(tests.cases - 1, 1), tail) * tests.error
    return widths


@dataclass(frozen=True)
class Standing:
    decided: Array  # by pair: 1 for its first system, -1 for its second, or 0
    hopeful: Array  # by pair: it may yet be decided
    remaining: Array  # by system: it is in the next cases
    failed: Array  # by system: it has failed the safety floor
    stopped: Array

    @classmethod
    def at_launch(cls, systems: int, studies: int = 1) -> "Standing":
        pairs = studies, systems * (systems - 1) // 2
        everyone = np.ones((studies, systems), bool)
        return cls(
            np.zeros(pairs, int), np.ones(pairs, bool), everyone, ~everyone, np.zeros(studies, bool)
        )

    @property
    def compared(self) -> Array:
        first, second = pairs_of(self.remaining.shape[1])
        both: Array = self.remaining[:, first] & self.remaining[:, second]
        return both

    @property
    def unbeaten(self) -> Array:
        """One that has failed the floor is out, and puts nobody else out."""
        first, second = pairs_of(self.remaining.shape[1])
        ends = np.eye(self.remaining.shape[1])
        losses = ((self.decided < 0) & ~self.failed[:, second]) @ ends[first]
        losses += ((self.decided > 0) & ~self.failed[:, first]) @ ends[second]
        left: Array = (losses == 0) & ~self.failed
        return left


def boundary_at(design: Design, look: int, decided: Array) -> Array:
    """Alpha is shared among the undecided pairs, as in Holm's method, from the first look on."""
    undecided = np.maximum((decided == 0).sum(axis=1), 1)
    counts, places = np.unique(undecided, return_inverse=True)
    return np.array([boundaries(design.look_sizes, ALPHA / int(m))[look] for m in counts])[places]


def after_look(design: Design, look: int, before: Standing, tests: PairTests) -> Standing:
    one_sided = design.aim == "non-inferior"
    z, t = (tests.z, tests.t) if one_sided else (np.abs(tests.z), np.abs(tests.t))
    decided, tested = before.decided.copy(), before.compared & ~before.stopped[:, None]
    while (
        new := tested & (decided == 0) & (z >= boundary_at(design, look, decided)[:, None])
    ).any():
        decided[new] = np.sign(tests.z[new])
    share = design.look_sizes[look] / design.cases
    bar = sqrt(share) * (boundary_at(design, -1, decided) - _HOPE * sqrt(1 - share))
    hopeful = ((t >= bar[:, None]) | (share <= 0.5)) & (share < 1)
    return replace(before, decided=decided, hopeful=hopeful)


def concluded(design: Design, cases: int, standing: Standing) -> Standing:
    """Who leaves after so many cases, and whether to stop. Nobody does before the floor's test."""
    if cases < design.floor_cases:
        return standing
    first, second = pairs_of(design.systems)
    undecided = standing.decided == 0
    if design.aim == "best":
        needed = standing.unbeaten
    else:
        ends = np.eye(design.systems)
        needed = undecided @ (ends[first] + ends[second]) > 0
    if design.aim == "non-inferior":
        needed &= ~standing.failed[:, :1]
    still_open = undecided & standing.hopeful & needed[:, first] & needed[:, second]
    stopped = standing.stopped | ~still_open.any(axis=1)
    remaining = np.where(stopped[:, None], standing.remaining, needed)
    return replace(standing, remaining=remaining, stopped=stopped)


def has_met_its_aim(design: Design, standing: Standing) -> Array:
    met: Array = (standing.decided != 0).all(axis=1)
    if design.aim == "best":
        met = standing.unbeaten.sum(axis=1) == 1
    elif design.aim == "non-inferior":
        met &= ~standing.failed[:, 0]
    return met & standing.stopped
