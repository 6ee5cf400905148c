"""Who sits on which item so far, and who else may. Reviewers are places in the panel."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from annotate.grouping import grouped
from reviews.planning.crowds import Crowd, crowd_of, indispensable, one_from_each
from reviews.planning.items import PlannedCase, PlannedItem
from reviews.planning.staffing import Panelist


class Seating:
    def __init__(
        self,
        cases: Sequence[PlannedCase],
        items: Sequence[PlannedItem],
        panel: Sequence[Panelist],
        *,
        disputable: bool,
        once_a_case: bool,
    ) -> None:
        self.items, self.panel, self.disputable = items, panel, disputable
        places = {panelist.member: place for place, panelist in enumerate(panel)}
        self.room = [_room(panelist, len(items)) for panelist in panel]
        self.with_room = crowd_of(place for place, room in enumerate(self.room) if room)
        self.seated: list[list[int]] = [[] for _ in items]
        self.held: list[dict[int, None]] = [{} for _ in panel]  # ordered sets of items

        @cache
        def unbarred(*bars: frozenset[int]) -> Crowd:
            return ~crowd_of(places[member] for bar in bars for member in bar if member in places)

        adjudicators = crowd_of(n for n, p in enumerate(panel) if p.adjudicates and disputable)
        bars = {case.case: case.barred for case in cases}
        allowed = [unbarred(bars[item.case], *(a.barred for a in item.answers)) for item in items]
        self.eligible = [crowd & self.with_room for crowd in allowed]
        self._thirds = [crowd & adjudicators for crowd in allowed]

        # Nobody sits twice in one circle: an item alone or, by protocol, all items of a case.
        self._circle = [item.case if once_a_case else n for n, item in enumerate(items)]
        self._in_circle: dict[int, Crowd] = dict.fromkeys(self._circle, 0)
        self._circle_items = grouped((circle, index) for index, circle in enumerate(self._circle))

        # Cases with the same preferences share a row. The first row is for those with none.
        rows: dict[frozenset[tuple[int, int]], int] = {frozenset(): 0}
        row_of_case = {c.case: rows.setdefault(frozenset(c.fit.items()), len(rows)) for c in cases}
        self.fits = np.zeros((len(rows), len(panel)), np.int8)
        for row, fit in enumerate(map(dict, rows)):
            self.fits[row] = [fit.get(panelist.member, 0) for panelist in panel]
        self.fit_row = np.array([row_of_case[item.case] for item in items], int)

    def load(self, place: int) -> int:
        return len(self.held[place])

    def vacancies(self, item: int) -> int:
        return self.items[item].reviews - len(self.seated[item])

    def circle(self, item: int) -> list[int]:
        return self._circle_items[self._circle[item]]

    def takers(self, item: int, leaving: int | None = None, *, keep_third: bool = True) -> Crowd:
        """Who may sit on the item, in addition or instead of someone, if they have room."""
        inside = self._in_circle[self._circle[item]]
        takers = self.eligible[item] & ~inside
        if keep_third and self.disputable and takers:
            outside = ~inside if leaving is None else ~inside | 1 << leaving
            if len(circle := self.circle(item)) > 1:
                return takers & ~indispensable([self._thirds[one] & outside for one in circle])
            if (thirds := self._thirds[item] & outside).bit_count() == 1:
                return takers & ~thirds
        return takers

    def seat(self, item: int, place: int) -> None:
        self.seated[item].append(place)
        self.held[place][item] = None
        self._in_circle[self._circle[item]] |= 1 << place
        if self.load(place) >= self.room[place]:
            self.with_room &= ~(1 << place)

    def unseat(self, item: int, place: int) -> None:
        self.seated[item].remove(place)
        del self.held[place][item]
        self._in_circle[self._circle[item]] &= ~(1 << place)
        if self.load(place) < self.room[place]:
            self.with_room |= 1 << place

    def move(self, item: int, giver: int, taker: int) -> None:
        self.unseat(item, giver)
        self.seat(item, taker)

    def may_move(self, item: int, giver: int, taker: int) -> bool:
        return bool(self.takers(item, giver) >> taker & 1)

    def without_third(self) -> int:
        if not self.disputable:
            return 0
        return len(self.items) - sum(
            len(one_from_each([self._thirds[item] & ~self._in_circle[circle] for item in items]))
            for circle, items in self._circle_items.items()
        )


def _room(panelist: Panelist, items: int) -> int:
    if not panelist.in_batch:
        return 0
    return items if panelist.room is None else min(max(panelist.room, 0), items)
