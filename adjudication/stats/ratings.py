"""One question's ratings as parallel arrays, and the scale that they are on."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from adjudication.stats.alpha import Level
from adjudication.stats.estimate import Floats, Grid

Indices = NDArray[np.intp]
Name = TypeVar("Name", bound=Hashable)

_MOST_DENSE_CELLS = 500_000


@dataclass(frozen=True)
class Scale:
    labels: tuple[str, ...]  # of every declared point, used or not; none for free numbers
    level: Level = "nominal"
    points: tuple[float, ...] = ()  # each label's number, where its place will not do
    flag: bool = False
    # Where the two answers have no meaningful order: what each category becomes if they swap.
    mirror: tuple[int, ...] = ()

    @property
    def ordered(self) -> bool:
        return self.level != "nominal"


@dataclass(frozen=True)
class Ratings:
    """Cases and items are numbered from 0 without gaps. An item lies in one case."""

    case: Indices
    item: Indices
    rater: Indices
    value: Floats  # a place on the scale, or a free number as it is
    # For links to the cases: each rating's item as it was given, and the case of each such item.
    origin: Indices | None = None
    labels: Sequence[str] = ()

    @classmethod
    def of(
        cls, rows: Iterable[tuple[int, int, int, float]], labels: Sequence[str] = ()
    ) -> "Ratings":
        """From rows of case, item, rater and value."""
        table = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, 4)
        # In one order, so that sums round alike however the rows came.
        table = table[_by_item(*table[:, 1:3].astype(np.intp).T)]
        case, item, rater = table[:, :3].astype(np.intp).T
        return cls(_renumbered(case), _renumbered(item), rater, table[:, 3], item, labels)

    def where(self, keep: NDArray[np.bool_] | Indices) -> "Ratings":
        case, item = _renumbered(self.case[keep]), _renumbered(self.item[keep])
        origin = None if self.origin is None else self.origin[keep]
        return Ratings(case, item, self.rater[keep], self.value[keep], origin, self.labels)

    def labelled(self, times: ArrayLike = 1) -> Iterator[str]:
        """The case of each rating, so many times. It keeps no hold on the other arrays."""
        if self.origin is None or not self.labels:
            return iter(())
        places = np.repeat(self.origin, np.asarray(times, np.intp))
        return map(self.labels.__getitem__, map(int, places))

    def labelled_once(self, by: Indices, keep: NDArray[np.bool_] | bool = True) -> Iterator[str]:
        """The case of one rating that is kept, of each item or case as `by` numbers them."""
        kept = np.flatnonzero(np.broadcast_to(keep, by.shape))
        chosen = np.full(len(by), -1)
        chosen[by[kept]] = kept
        return self.labelled(np.bincount(chosen[chosen >= 0], minlength=len(by)))

    def mirrored(self, mirror: tuple[int, ...]) -> "Ratings":
        """Each item twice, once with its answers swapped."""
        if not mirror:
            return self
        return Ratings(
            np.tile(self.case, 2),
            np.concatenate([self.item, self.item + self.items]),
            np.tile(self.rater, 2),
            np.concatenate([self.value, np.array(mirror)[self.code]]),
        )

    @cached_property
    def code(self) -> Indices:
        return self.value.astype(np.intp)

    @cached_property
    def cases(self) -> int:
        return int(self.case.max(initial=-1)) + 1

    @cached_property
    def items(self) -> int:
        return int(self.item.max(initial=-1)) + 1

    @cached_property
    def case_of_item(self) -> Indices:
        cases = np.zeros(self.items, dtype=np.intp)
        cases[self.item] = self.case
        return cases

    @cached_property
    def pairable(self) -> "Ratings":
        """Without the items that were rated once."""
        return self.where(np.bincount(self.item)[self.item] >= 2)

    @cached_property
    def pairs(self) -> tuple[Indices, Indices]:
        """The places of every two ratings of one item, once each, the lower rater first.

        Only for a few raters: their number grows with the square of an item's ratings.
        """
        order = _by_item(self.item, self.rater)
        items = self.item[order]
        firsts, seconds = [order[:0]], [order[:0]]
        for gap in range(1, np.bincount(items).max(initial=0)):
            same = items[gap:] == items[:-gap]
            firsts.append(order[:-gap][same])
            seconds.append(order[gap:][same])
        return np.concatenate(firsts), np.concatenate(seconds)

    @cached_property
    def fellows(self) -> Floats:
        """For each rating, how many others its item has."""
        return (np.bincount(self.item)[self.item] - 1).astype(np.float64)

    @cached_property
    def alike(self) -> Floats:
        """For each rating, how many others of its item have the same value."""
        values, place = np.unique(self.value, return_inverse=True)
        _, cell, counts = np.unique(
            self.item * len(values) + place, return_inverse=True, return_counts=True
        )
        return (counts[cell] - 1).astype(np.float64)

    def gaps(self) -> tuple[Floats, Floats]:
        """For each item, over every two ratings: the sum of their gaps, and of the squares."""
        order, size = np.lexsort([self.value, self.item]), np.bincount(self.item)
        item, first = self.item[order], np.cumsum(size) - size
        above_least = self.value[order] - self.value[order][first][item]
        below = np.arange(len(item)) - first[item]
        # In order, a rating is added once for each below it, and taken off for each above.
        plain, total, squares = (
            np.bincount(item, each).astype(np.float64)
            for each in (above_least * (2 * below + 1 - size[item]), above_least, above_least**2)
        )
        return plain, size * squares - total**2

    def by_case(self, case: Indices, *columns: Floats) -> Floats:
        """Each column summed within the cases that `case` assigns its rows to."""
        return np.column_stack([np.bincount(case, column, self.cases) for column in columns])


def tally(
    row: Indices, column: Indices, shape: tuple[int, int], weights: Floats | None = None
) -> Floats:
    counts = np.bincount(row * shape[1] + column, weights, shape[0] * shape[1])
    return counts.reshape(shape).astype(np.float64, copy=False)


def sparse_tally(
    row: Indices, column: Indices, shape: tuple[int, int], weights: Floats | None = None
) -> Grid:
    """`tally`, for columns that may be as many as the ratings. Only a small one is dense."""
    if shape[0] * shape[1] <= _MOST_DENSE_CELLS:
        return tally(row, column, shape, weights)
    from scipy.sparse import csc_array

    return csc_array((np.ones(len(row)) if weights is None else weights, (row, column)), shape)


def places(names: Iterable[Name]) -> dict[Name, int]:
    return {name: place for place, name in enumerate(dict.fromkeys(names))}


def _by_item(item: Indices, rater: Indices) -> Indices:
    """And by rater within an item. Rows come nearly so, which `lexsort` would not exploit."""
    return np.argsort(item * (rater.max(initial=0) + 1) + rater, kind="stable")


def _renumbered(numbers: Indices) -> Indices:
    renumbered: Indices = (np.cumsum(np.bincount(numbers) > 0) - 1)[numbers]
    return renumbered
