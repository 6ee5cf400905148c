"""The first choice of reviewers: one pass over the items, the most constrained first."""

from bisect import bisect_right
from collections import Counter, defaultdict
from random import Random

import numpy as np
from numpy.typing import NDArray

from reviews.planning.crowds import as_flags
from reviews.planning.seating import Seating

# In order of weight: going over an even share, a preferred match, being ahead of the others,
# seeing a case again. The mix of partners and systems, with weight 1, decides the rest.
_EXCESS, _FIT, _PACE, _SAME_CASE = 1e11, 1e10, 1e6, 1e3


def choose_reviewers(seating: Seating, chance: Random) -> None:
    """Give each seat to the cheapest reviewer. The last third expert is never taken."""
    size = len(seating.panel)
    jitter = np.random.default_rng(chance.getrandbits(128))
    loads = _LoadCosts(seating)
    partners = np.zeros((size, size))
    met: dict[int, NDArray[np.float64]] = defaultdict(lambda: np.zeros(size))
    on_case: dict[int, list[int]] = defaultdict(list)

    for index in _hardest_first(seating):
        item = seating.items[index]
        cost = loads.costs + jitter.random(size)
        if row := seating.fit_row[index]:
            cost -= _FIT * seating.fits[row]
        if on_case[item.case]:
            cost += _SAME_CASE * np.bincount(on_case[item.case], minlength=size)
        for answer in item.answers:
            cost += met[answer.system]
        for _ in range(seating.vacancies(index)):
            if not (takers := seating.takers(index) & seating.with_room):
                break
            place = int(np.where(as_flags(takers, size), cost, np.inf).argmin())
            for partner in seating.seated[index]:
                partners[place, partner] += 1
                partners[partner, place] += 1
            for answer in item.answers:
                met[answer.system][place] += 1
            seating.seat(index, place)
            on_case[item.case].append(place)
            loads.update(place)
            cost += partners[place]


def _hardest_first(seating: Seating) -> list[int]:
    """Scarce reviewers, and then preferred ones, go where nobody else would do."""
    best = seating.fits.max(axis=1, initial=0)
    preferred = (seating.fits == best[:, None]).sum(axis=1)
    wishes = list(zip((-best).tolist(), preferred.tolist(), strict=True))

    def ease(index: int) -> tuple[int, tuple[int, int]]:
        spare = seating.eligible[index].bit_count() - seating.items[index].reviews
        return spare, wishes[seating.fit_row[index]]

    return sorted(range(len(seating.items)), key=ease)


class _LoadCosts:
    """What one more item costs for each reviewer."""

    def __init__(self, seating: Seating) -> None:
        self._seating = seating
        self._share = _even_share(seating)
        earlier = sorted({panelist.earlier_load for panelist in seating.panel})
        self._earlier = [earlier.index(panelist.earlier_load) for panelist in seating.panel]
        self.costs = np.zeros(len(seating.panel))
        for place in range(len(seating.panel)):
            self.update(place)

    def update(self, place: int) -> None:
        load, room, share = self._seating.load(place), self._seating.room[place], self._share
        # A little room is spent slowly, so that its owner meets all partners and cases.
        pace = load * share // room if 0 < room < share else load
        if load == share:
            # A batch is shared evenly; earlier loads only decide who gets the odd items.
            pace += self._earlier[place]
        self.costs[place] = _EXCESS * max(load + 1 - share, 0) + _PACE * pace


def _even_share(seating: Seating) -> int:
    """The load that everyone gets, unless their room or their bars keep them below it."""
    open_to = np.zeros(len(seating.panel), int)
    for crowd, count in Counter(map(seating.takers, range(len(seating.items)))).items():
        open_to[as_flags(crowd, len(open_to))] += count
    most = np.minimum(open_to, seating.room).tolist()
    seats = sum(item.reviews for item in seating.items)
    shares = range(1, len(seating.items) + 1)
    return bisect_right(shares, seats, key=lambda share: sum(min(share, m) for m in most))
