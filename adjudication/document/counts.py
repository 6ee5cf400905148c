"""Counts that know which cases they count, so that a page can link to them."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar

_Figures = TypeVar("_Figures")


class Traced(int):
    """A number like any other. `cases` names a case once for each thing of it that is counted.

    Pass a generator, so that nothing is worked out for a count that is never shown.
    """

    _cases: Iterable[str]

    def __new__(cls, number: int, cases: Iterable[str]) -> Self:
        count = super().__new__(cls, number)
        count._cases = cases
        return count

    @classmethod
    def of(cls, cases: Iterable[str]) -> Self:
        return cls(len(listed := list(cases)), listed)

    @cached_property
    def packed(self) -> bytes:
        """A large study has hundreds of counts, each of thousands of cases."""
        counts = json.dumps(Counter(vars(self).pop("_cases")), separators=(",", ":"))
        return zlib.compress(counts.encode(), 1)

    @property
    def by_case(self) -> Counter[str]:
        return unpacked(self.packed)

    def __reduce__(self) -> tuple[Any, ...]:
        return int, (int(self),)


def unpacked(packed: bytes) -> Counter[str]:
    return Counter(json.loads(zlib.decompress(packed)))


def traced(figures: _Figures, **cases: Iterable[str]) -> _Figures:
    """A copy of a dataclass, in which the counts of those names know their cases."""
    counts = {name: Traced(getattr(figures, name), own) for name, own in cases.items()}
    return replace(figures, **counts)  # type: ignore[type-var]


def behind(*counts: int) -> Iterator[str]:
    """The cases of those counts together."""
    for count in counts:
        if isinstance(count, Traced):
            yield from count.by_case.elements()


def one_each(keyed: Iterable[tuple[object, str]]) -> Iterator[str]:
    """The first case of each key. Related cases count once, so one stands for their group."""
    first: dict[object, str] = {}
    for key, case in keyed:
        first.setdefault(key, case)
    yield from first.values()
