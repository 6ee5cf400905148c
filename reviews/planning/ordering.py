"""The order of one reviewer's queue, and the hidden repeats in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

_TRIES = 4


@dataclass(frozen=True)
class Turn:
    entry: int  # an index into the cases that were given
    position: float  # between 0 and 1
    is_repeat: bool


def order_queue(
    cases: Sequence[int], chance: Random, *, repeat_share: float, repeat_distance: int
) -> list[Turn]:
    """Order a reviewer's items, given as the case of each, and add the repeats."""
    order = _spread_cases(cases, chance)
    size = len(order)
    places: dict[int, list[float]] = defaultdict(list)
    for place, entry in enumerate(order):
        places[cases[entry]].append(place)
    turns = [(float(place), entry, False) for place, entry in enumerate(order)]

    early_enough = range(max(size - repeat_distance, 0))
    for place in chance.sample(
        early_enough, min(int(repeat_share * size + 0.5), len(early_enough))
    ):
        taken = places[cases[order[place]]]
        taken.append(place_apart(place + repeat_distance, size, taken, chance))
        turns.append((taken[-1], order[place], True))

    turns.sort(key=lambda turn: (turn[0], turn[2]))
    return [
        Turn(entry, (rank + 1) / (len(turns) + 1), is_repeat)
        for rank, (_, entry, is_repeat) in enumerate(turns)
    ]


def place_apart(low: float, high: float, same_case: Sequence[float], chance: Random) -> float:
    """A random place in a range, but of a few draws the one farthest from the same case's items."""
    draws = [chance.uniform(low, high) for _ in range(_TRIES)]
    return max(draws, key=lambda draw: min((abs(draw - place) for place in same_case), default=0))


def _spread_cases(cases: Sequence[int], chance: Random) -> list[int]:
    """A random order in which each case's items are spaced evenly over the whole queue."""
    entries = defaultdict(list)
    for entry, case in enumerate(cases):
        entries[case].append(entry)
    spots: dict[int, float] = {}
    for same_case in entries.values():
        chance.shuffle(same_case)
        offset = chance.random()
        spots |= {entry: (n + offset) / len(same_case) for n, entry in enumerate(same_case)}
    return sorted(spots, key=spots.__getitem__)
