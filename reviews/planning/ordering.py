from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from annotate.grouping import grouped
from reviews.planning.items import PlannedItem

_TRIES = 4


@dataclass(frozen=True, slots=True)
class Turn:
    entry: int  # an index into the items that were given
    position: float  # between 0 and 1
    is_repeat: bool


def order_queue(
    items: Sequence[PlannedItem], chance: Random, *, repeat_share: float, repeat_distance: int
) -> list[Turn]:
    """Order a reviewer's items, and add the repeats."""
    cases = [item.case for item in items]
    order = _spread_cases(items, chance)
    size = len(order)
    places = grouped((cases[entry], float(place)) for place, entry in enumerate(order))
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


def _spread_cases(items: Sequence[PlannedItem], chance: Random) -> list[int]:
    """A random order in which each case's items are spaced evenly over the whole queue."""
    entries = grouped((item.case, entry) for entry, item in enumerate(items))
    spots = [0.0] * len(items)  # from -0.5 to 0.5
    for same_case in entries.values():
        chance.shuffle(same_case)
        offset = chance.random()
        for n, entry in enumerate(same_case):
            spots[entry] = (n + offset) / len(same_case) - 0.5
    _centre_systems(items, list(entries.values()), spots)
    return sorted(range(len(items)), key=spots.__getitem__)


def _centre_systems(
    items: Sequence[PlannedItem], cases: Sequence[Sequence[int]], spots: list[float]
) -> None:
    """Mirror a case's spots wherever that evens out how early each system comes.

    Tiredness then favours no system. Taking systems in turns would do that too, but a reviewer
    could learn the pattern.
    """
    lateness: dict[int, float] = defaultdict(float)
    shares = []
    for same_case in cases:
        share: dict[int, float] = defaultdict(float)
        for entry in same_case:
            for answer in items[entry].answers:
                share[answer.system] += spots[entry]
        shares.append((sum(part * part for part in share.values()), same_case, share))
    # The small shares come last, to make up for what the large ones leave.
    for _, same_case, share in sorted(shares, key=lambda one: -one[0]):
        sign = -1 if sum(lateness[system] * part for system, part in share.items()) > 0 else 1
        for system, part in share.items():
            lateness[system] += sign * part
        for entry in same_case:
            spots[entry] *= sign
