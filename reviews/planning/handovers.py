"""Fills empty seats and levels loads, by chains of reviewers who each hand on one item."""

from collections import deque

from reviews.planning.crowds import Crowd, crowd_of, places_in
from reviews.planning.seating import Seating


def fill_vacancies(seating: Seating, *, keep_third: bool) -> None:
    chains = _Chains(seating, keep_third=keep_third)
    for item in range(len(seating.items)):
        while (
            seating.with_room and seating.vacancies(item) and _fill(seating, chains, item, {item})
        ):
            pass


def level_loads(seating: Seating) -> None:
    """Pass work down from the busiest until nobody can reach someone with two items fewer."""
    chains = _Chains(seating, keep_third=True)
    everyone = (1 << len(seating.panel)) - 1
    while unsettled := everyone & ~chains.stuck:
        busiest = max(places_in(unsettled), key=seating.load)
        limit = seating.load(busiest) - 2
        lighter = crowd_of(p for p in places_in(seating.with_room) if seating.load(p) <= limit)
        if not lighter & unsettled:
            return
        chains.relieve(1 << busiest, lighter)


class _Chains:
    def __init__(self, seating: Seating, *, keep_third: bool) -> None:
        self._seating = seating
        self.keep_third = keep_third
        self.stuck: Crowd = 0  # A search that failed would fail again from anyone it reached.

    def relieve(self, givers: Crowd, takers: Crowd) -> int | None:
        """Leave a giver, who is returned, with an item fewer and a taker with one more."""
        seating = self._seating
        waiting = deque(places_in(givers & ~self.stuck))
        seen = givers | self.stuck
        handed: dict[int, tuple[int, int]] = {}  # the item and its giver, by taker
        while waiting:
            giver = waiting.popleft()
            for item in reversed(seating.held[giver]):  # the least constrained first
                if not seating.eligible[item] & ~seen:
                    continue
                reached = seating.takers(item, giver, keep_third=self.keep_third) & ~seen
                seen |= reached
                for place in places_in(reached):
                    handed[place] = item, giver
                    waiting.append(place)
                if reached & takers:
                    return self._hand_on(min(places_in(reached & takers), key=seating.load), handed)
        self.stuck = seen
        return None

    def _hand_on(self, taker: int, handed: dict[int, tuple[int, int]]) -> int:
        while taker in handed:
            item, giver = handed[taker]
            self._seating.move(item, giver, taker)
            taker = giver
        return taker


def _fill(seating: Seating, chains: _Chains, item: int, tried: set[int]) -> bool:
    takers = seating.takers(item, keep_third=chains.keep_third)
    place = min(places_in(takers & seating.with_room), key=seating.load, default=None)
    if place is None:
        place = chains.relieve(takers, seating.with_room)
    if place is not None:
        seating.seat(item, place)
        return True
    # Where nobody sees a case twice, someone may come over from an item that others can take.
    for other in seating.circle(item):
        if other in tried or not seating.eligible[other] & ~seating.eligible[item]:
            continue
        movers = (p for p in seating.seated[other] if seating.eligible[item] >> p & 1)
        if (mover := next(movers, None)) is not None:
            tried.add(other)
            _change_items(seating, mover, other, item)
            if _fill(seating, chains, other, tried):
                return True
            _change_items(seating, mover, item, other)
    return False


def _change_items(seating: Seating, place: int, old: int, new: int) -> None:
    seating.unseat(old, place)
    seating.seat(new, place)
