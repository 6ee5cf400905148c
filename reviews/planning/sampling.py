"""A sample of pairs that links all systems and is even over cases and pairs of systems."""

from collections import deque
from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

from reviews.planning.items import PlannedCase, Shown

# A rarely compared pair outweighs rarely shown systems.
_PAIR = 1e6


def sample_pairs(
    cases: Sequence[PlannedCase], count: int, chance: Random
) -> dict[int, list[Shown]]:
    sample = _Sample(cases, chance)
    # Cases with little choice go first, and the others make up for what they had to take.
    order = sorted(chance.sample(cases, len(cases)), key=lambda case: len(case.answers))

    linking = order
    while linking:
        linking = [c for c in linking if sample.size < count and sample.draw(c, must_link=True)]

    waiting, level = deque(order), 0
    while waiting and sample.size < count:
        level += 1
        if count - sample.size < len(waiting):
            chance.shuffle(waiting)  # The odd pairs must not all go to the smallest cases.
        for _ in range(len(waiting)):
            case = waiting.popleft()
            if sample.size < count and (len(sample.taken[case.case]) >= level or sample.draw(case)):
                waiting.append(case)
    return {
        case.case: [(case.answers[a], case.answers[b]) for a, b in sample.taken[case.case]]
        for case in cases
    }


class _Sample:
    def __init__(self, cases: Sequence[PlannedCase], chance: Random) -> None:
        systems = dict.fromkeys(answer.system for case in cases for answer in case.answers)
        self._places = {system: place for place, system in enumerate(systems)}
        self._jitter = np.random.default_rng(chance.getrandbits(128))
        self._compared = np.zeros((len(systems), len(systems)))
        self._shown = np.zeros(len(systems))
        self._linked = np.arange(len(systems))  # equal for systems that comparisons link
        # Earlier plans have linked the old systems.
        self._linked[
            [self._places[a.system] for c in cases for a in c.answers if not a.is_new]
        ] = -1
        self.taken: dict[int, list[tuple[int, int]]] = {case.case: [] for case in cases}
        self.size = 0

    def draw(self, case: PlannedCase, *, must_link: bool = False) -> bool:
        """Add the case's most needed pair, if it has one left."""
        systems = np.array([self._places[answer.system] for answer in case.answers], int)
        allowed = self._untaken(case)
        if must_link:
            allowed &= self._linked[systems, None] != self._linked[systems]
        if not allowed.any():
            return False
        shown = self._shown[systems]
        cost = _PAIR * self._compared[systems[:, None], systems] + shown[:, None] + shown
        cost += self._jitter.random(cost.shape)
        one, other = divmod(int(np.where(allowed, cost, np.inf).argmin()), len(systems))
        x, y = systems[one], systems[other]
        for a, b in ((x, y), (y, x)):
            self._compared[a, b] += 1
            self._shown[a] += 1
        self._linked[self._linked == self._linked[x]] = self._linked[y]
        self.taken[case.case].append((one, other))
        self.size += 1
        return True

    def _untaken(self, case: PlannedCase) -> NDArray[np.bool_]:
        is_new = np.array([answer.is_new for answer in case.answers], bool)
        untaken: NDArray[np.bool_] = is_new[:, None] | is_new
        np.fill_diagonal(untaken, False)
        for one, other in self.taken[case.case]:
            untaken[one, other] = untaken[other, one] = False
        return untaken
