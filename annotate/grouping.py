"""Sorting things into lists by a key."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

_Key = TypeVar("_Key")
_Thing = TypeVar("_Thing")


def grouped(keyed: Iterable[tuple[_Key, _Thing]]) -> dict[_Key, list[_Thing]]:
    """Keys and things keep their order. A key that has none gives an empty list."""
    found = defaultdict(list)
    for key, thing in keyed:
        found[key].append(thing)
    return found


def in_order_of_key(keyed: Iterable[tuple[str, _Thing]]) -> list[list[_Thing]]:
    """For the groups of a bootstrap, so that a seed draws the same ones every time."""
    return [things for _, things in sorted(grouped(keyed).items())]
