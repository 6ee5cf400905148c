from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from reviews.planning.items import PlannedItem


@dataclass(frozen=True, slots=True)
class Seat:
    item: int  # its index in the plan
    member: int | None  # None while the seat is vacant
    slot: int
    swapped: bool


def choose_sides(
    items: Sequence[PlannedItem], reviewers: Iterable[Sequence[int]], chance: Random
) -> Iterator[Seat]:
    """Half of an item's reviewers see each side, chosen to even out their own sides too.

    An odd reviewer sees the side that they and the whole plan are shorter of.
    """
    lean: Counter[tuple[int | None, int]] = Counter()  # times on the left less on the right
    overall: Counter[int] = Counter()
    for index, (item, seated) in enumerate(zip(items, reviewers, strict=True)):
        members = [*seated, *[None] * (item.reviews - len(seated))]
        if len(item.answers) == 1:
            yield from (Seat(index, member, slot, False) for slot, member in enumerate(members, 1))
            continue
        x, y = (answer.system for answer in item.answers)
        tilts = sorted(
            (lean[member, x] - lean[member, y] + chance.random() - 0.5, slot)
            for slot, member in enumerate(members, 1)
        )
        straight, odd = divmod(len(members), 2)
        if odd and tilts[straight][0] + overall[x] - overall[y] < 0:
            straight += 1
        swapped = {slot for _, slot in tilts[straight:]}
        for slot, member in enumerate(members, 1):
            for system, step in ((y, 1), (x, -1)) if slot in swapped else ((x, 1), (y, -1)):
                lean[member, system] += step
                overall[system] += step
            yield Seat(index, member, slot, slot in swapped)
