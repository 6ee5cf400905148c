"""The score test of two strengths. It works from the fit that holds them equal, which is finite
even where one system won every vote."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.bootstrap import MINIMUM_CASES
from adjudication.stats.differences import Difference, reverse, t_test
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats

# Given pairs × systems, with 1 and −1 for a pair's two: each case's score, as cases × pairs, and
# the variance that the untied votes would have if they were independent.
Scores = Callable[[Floats], tuple[Floats, Floats]]

_PAIRS_AT_ONCE = 100


def score_tests(
    scores: Scores,
    difference: Callable[[int, int], Estimate],
    took_part: NDArray[np.bool_],
    untied: NDArray[np.bool_],
) -> dict[tuple[int, int], Difference]:
    """For each ordered pair, the first minus the second. The two tables are cases × systems."""
    cases, systems = took_part.shape
    statistics = dict(_statistics(scores, systems)) if cases >= MINIMUM_CASES else {}
    own, found = took_part.sum(axis=0), {}
    for i, j in combinations(range(systems), 2):
        # A rival's many cases are no evidence about a system that is in few.
        differing = int(min((untied[:, i] | untied[:, j]).sum(), own[i], own[j]))
        t = statistics.get((i, j), np.nan)
        p = None if np.isnan(t) else t_test(t, cases, differing)
        found[i, j] = one = Difference(difference(i, j), cases, "score", p)
        found[j, i] = replace(one, estimate=reverse(one.estimate))
    return found


def _statistics(scores: Scores, systems: int) -> Iterator[tuple[tuple[int, int], float]]:
    pairs, identity = [*combinations(range(systems), 2)], np.eye(systems)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = pairs[start : start + _PAIRS_AT_ONCE]
        first, second = np.transpose(some)
        by_case, independent = scores(identity[first] - identity[second])
        spread = np.sqrt(np.maximum((by_case**2).sum(axis=0), independent))
        yield from zip(some, by_case.sum(axis=0) / np.maximum(spread, NEGLIGIBLE), strict=True)


def newton_step(information: Floats, gradient: Floats, contrasts: Floats | None = None) -> Floats:
    """For a stack of fits. With `contrasts`, it keeps each one's two strengths level."""
    if contrasts is None:
        return np.asarray(np.linalg.solve(information, gradient[:, :, None])[:, :, 0])
    both = np.linalg.solve(information, np.stack([gradient, contrasts], axis=2))
    drift, reach = np.einsum("ri,rik->kr", contrasts, both)
    return np.asarray(both[:, :, 0] - both[:, :, 1] * (drift / reach)[:, None])


def levelled(start: Floats, contrasts: Floats) -> Floats:
    """`start` once for each contrast, with its two strengths at their mean."""
    return start - contrasts * (contrasts @ start)[:, None] / 2
