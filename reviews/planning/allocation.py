"""Two reviewers for each item, and the side on which each of them sees its answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from random import Random

import numpy as np

from reviews.planning.items import PlannedItem
from reviews.planning.staffing import Panelist

# An even load outweighs seeing a case again, which outweighs the mix of partners and systems.
_LOAD, _SAME_CASE = 1e9, 1e6


@dataclass(frozen=True)
class Seat:
    item: int  # its index in the plan
    member: int
    slot: int
    swapped: bool


def choose_reviewers(
    items: Sequence[PlannedItem], panel: Sequence[Panelist], chance: Random, *, once_a_case: bool
) -> list[tuple[int, int]]:
    """Give each seat to the reviewer who is least used. The panel has passed `check_staffing`."""
    jitter = np.random.default_rng(chance.getrandbits(128))
    chosen = [p for p in panel if p.in_batch]
    adjudicators = sum(p.adjudicates for p in panel)
    adjudicates = np.array([p.adjudicates for p in chosen])
    # A batch is shared evenly; earlier loads only decide who gets the odd items.
    lightest = min(p.earlier_load for p in chosen)
    load = np.array([float(p.earlier_load > lightest) for p in chosen])
    partners = np.zeros((len(chosen), len(chosen)))
    systems = 1 + max((a.system for item in items for a in item.answers), default=0)
    met = np.zeros((systems, len(chosen)))

    pairs = []
    for _, same_case in groupby(items, key=lambda item: item.case):
        case_items = list(same_case)
        on_case = np.zeros(len(chosen))
        for item in case_items:
            shown = [answer.system for answer in item.answers]
            cost = _LOAD * load + _SAME_CASE * on_case + met[shown].sum(axis=0)
            cost += jitter.random(len(chosen))
            used = on_case > 0 if once_a_case else np.zeros(len(chosen), bool)
            thirds_needed = len(case_items) if once_a_case else 1
            seated: list[int] = []
            for _ in range(2):
                none_to_spare = adjudicators - (used & adjudicates).sum() <= thirds_needed
                barred = used | (adjudicates & none_to_spare)
                seat = int(np.argmin(np.where(barred, np.inf, cost)))
                seated.append(seat)
                used[seat] = True
                cost += partners[seat]
            load[seated] += 1
            on_case[seated] += 1
            partners[seated, seated[::-1]] += 1
            met[np.ix_(shown, seated)] += 1
            pairs.append((chosen[seated[0]].member, chosen[seated[1]].member))
    return pairs


def choose_sides(
    items: Sequence[PlannedItem], pairs: Sequence[tuple[int, int]], chance: Random
) -> list[Seat]:
    """An item's two reviewers see opposite sides, so each system is on the left half the time.

    Which of them sees which is chosen to even out each reviewer's own sides too.
    """
    lean: Counter[tuple[int, int]] = Counter()  # times on the left less times on the right
    seats = []
    for index, (item, (one, other)) in enumerate(zip(items, pairs, strict=True)):
        if len(item.answers) == 1:
            seats += [Seat(index, one, 1, False), Seat(index, other, 2, False)]
            continue
        x, y = (answer.system for answer in item.answers)
        tilt = lean[one, x] - lean[one, y] - lean[other, x] + lean[other, y]
        swap = tilt > 0 if tilt else chance.random() < 0.5
        for seat in (Seat(index, one, 1, swap), Seat(index, other, 2, not swap)):
            lean[seat.member, y if seat.swapped else x] += 1
            lean[seat.member, x if seat.swapped else y] -= 1
            seats.append(seat)
    return seats
