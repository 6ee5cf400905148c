"""Improves a seating by exchanges of one item for another, which leave all loads as they are."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np

from reviews.planning.crowds import Crowd, as_flags, crowd_of, places_in
from reviews.planning.seating import Seating

_PASSES = 3
_OFFERS = 3  # items that a reviewer offers for a link between groups


def honour_preferences(seating: Seating) -> None:
    """Let any two reviewers exchange items while that raises the sum of their matches."""
    if not seating.fits.any():
        return
    places = range(len(seating.panel))
    for _ in range(_PASSES):
        hopes = [_best_gains(seating, place) for place in places]
        exchanges = sum(
            _trade(seating, one, other, hopes[one][other], hopes[other][one])
            for one, other in combinations(places, 2)
            if hopes[one][other] + hopes[other][one] > 0
        )
        if not exchanges:
            return


def link_reviewers(seating: Seating) -> None:
    """Join groups that share no item, so that every reviewer can be compared with every other."""
    if all(len(seated) < 2 for seated in seating.seated):
        return
    groups = _groups(seating)
    while any(_link(seating, one, other) for one, other in combinations(groups, 2)):
        groups = _groups(seating)


def _best_gains(seating: Seating, giver: int) -> list[int]:
    """For each other reviewer, the most that the match could rise on one of the giver's items."""
    gains = np.full(len(seating.panel), -np.iinfo(np.int8).max)
    takers: dict[int, Crowd] = {}
    for item in seating.held[giver]:
        row = seating.fit_row[item]
        takers[row] = takers.get(row, 0) | seating.eligible[item]
    for row, crowd in takers.items():
        gain = seating.fits[row] - seating.fits[row, giver]
        gains = np.where(as_flags(crowd, len(gains)), np.maximum(gains, gain), gains)
    return list(gains.tolist())


def _offers(seating: Seating, giver: int, taker: int, least: int) -> Iterator[tuple[int, int]]:
    """Items that the taker may have, with the rise in the match, greatest first."""
    items = np.fromiter(seating.held[giver], int)
    rows = seating.fit_row[items]
    gains = seating.fits[rows, taker] - seating.fits[rows, giver]
    order = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= least)]
    offers = zip(items[order].tolist(), gains[order].tolist(), strict=True)
    return (offer for offer in offers if seating.may_move(offer[0], giver, taker))


def _trade(seating: Seating, one: int, other: int, best_given: int, best_taken: int) -> int:
    exchanges = 0
    for (given, gain), (taken, return_gain) in zip(
        _offers(seating, one, other, 1 - best_taken),
        _offers(seating, other, one, 1 - best_given),
        strict=False,
    ):
        if gain + return_gain <= 0:
            break
        _exchange(seating, one, given, other, taken)
        exchanges += 1
    return exchanges


def _exchange(seating: Seating, one: int, given: int, other: int, taken: int) -> None:
    seating.move(given, one, other)
    seating.move(taken, other, one)


def _groups(seating: Seating) -> list[Crowd]:
    groups: list[Crowd] = []
    for crowd in dict.fromkeys(map(crowd_of, seating.seated)):
        if crowd and not any(crowd & group == crowd for group in groups):
            joined = crowd | sum(group for group in groups if group & crowd)
            groups = [group for group in groups if not group & crowd] + [joined]
    return groups


def _link(seating: Seating, group: Crowd, other_group: Crowd) -> bool:
    for one, other in product(places_in(group), places_in(other_group)):
        offered = product(_links(seating, one, other), _links(seating, other, one))
        for given, taken in offered:
            # Giving up a group's only link between two of its parts would split it.
            if _is_spare_link(seating, given, one) or _is_spare_link(seating, taken, other):
                _exchange(seating, one, given, other, taken)
                return True
    return False


def _links(seating: Seating, giver: int, taker: int) -> list[int]:
    """A few items to offer: shared ones first, and of those the ones that lose least in match."""
    items = [item for item, _ in _offers(seating, giver, taker, np.iinfo(np.int8).min)]
    return sorted(items, key=lambda item: len(seating.seated[item]) < 2)[:_OFFERS]


def _is_spare_link(seating: Seating, item: int, place: int) -> bool:
    """Whether other items also lead from the reviewer to their partners on this one."""
    partners = set(seating.seated[item]) - {place}
    seen, waiting = {place}, [place] if partners else []
    while waiting:
        for other in seating.held[waiting.pop()].keys() - {item}:
            reached = set(seating.seated[other]) - seen
            if reached & partners:
                return True
            seen |= reached
            waiting += reached
    return False
