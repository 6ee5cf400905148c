"""Sets of reviewers as integers, one bit for each place in the panel.

A large plan asks millions of times who is left for an item, and bits answer in one step.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Crowd = int


def crowd_of(places: Iterable[int]) -> Crowd:
    crowd = 0
    for place in places:
        crowd |= 1 << place
    return crowd


def places_in(crowd: Crowd) -> Iterator[int]:
    while crowd:
        lowest = crowd & -crowd
        yield lowest.bit_length() - 1
        crowd ^= lowest


def as_flags(crowd: Crowd, size: int) -> NDArray[np.bool_]:
    bits = np.frombuffer(crowd.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(bits, count=size, bitorder="little").view(np.bool_)


def one_from_each(crowds: Sequence[Crowd]) -> dict[int, int]:
    """Different people for as many of the crowds as can be: the crowd's index, by place."""
    serves: dict[int, int] = {}
    taken = tried = 0

    def serve(index: int) -> bool:
        nonlocal taken, tried
        for place in places_in(crowds[index] & ~taken or crowds[index]):
            if not tried >> place & 1:
                tried |= 1 << place
                if place not in serves or serve(serves[place]):
                    serves[place] = index
                    taken |= 1 << place
                    return True
        return False

    for index in range(len(crowds)):
        if serve(index):
            tried = 0
    return serves


def indispensable(crowds: Sequence[Crowd]) -> Crowd:
    """Those without whom `one_from_each` would serve fewer crowds."""
    if all(crowd.bit_count() > len(crowds) for crowd in crowds):
        return 0
    if len(set(crowds)) == 1:
        return crowds[0]
    serves = one_from_each(crowds)
    needed = crowd_of(serves)
    while replaceable := crowd_of(p for p in places_in(needed) if crowds[serves[p]] & ~needed):
        needed &= ~replaceable
    return needed
