"""Fits a table to a page: the width of each column, and where a wide table continues."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from unicodedata import east_asian_width

from adjudication.exports.paper import Box, Grid, Run, spelt

PAGE_WIDTH = 482  # points: A4, less margins of 2 cm
LONGEST_WORD = 16  # letters; a longer one may be broken
_LETTER = 4.6  # points, in a table
_PADDING = 11
_LONG_CELL, _TALL_CELL = 400, 12  # letters and lines


class _Widths(NamedTuple):
    least: float  # No word is broken.
    fair: float  # Nor is an interval.
    full: float  # Nor is a line.


def fitted(table: Grid) -> Iterator[tuple[Grid, list[float]]]:
    """The table with its columns' widths; in parts if need be, each with the first column."""
    columns = [_Widths(*[_PADDING + _LETTER] * 3)] * len(table.rows[0])
    for number, row in enumerate(table.rows):
        for place, cell in enumerate(row):
            needs = _widths(cell, in_head=number < table.header_rows, is_first=not place)
            columns[place] = _Widths(*map(max, columns[place], needs))
    parts = _parts(columns)
    for number, part in enumerate(parts, 1):
        caption = table.caption
        if len(parts) > 1:
            caption += (Run(f"{', p' if caption else 'P'}art {number} of {len(parts)}"),)
        rows = tuple(tuple(row[each] for each in part) for row in table.rows)
        yield Grid(caption, rows, table.header_rows), _shared([columns[each] for each in part])


def is_tall(row: tuple[Box, ...]) -> bool:
    """It may not fit on one page. Unless all its cells can break, the end is cut off."""
    texts = (spelt(cell.text) for cell in row)
    return any(len(text) > _LONG_CELL or text.count("\n") > _TALL_CELL for text in texts)


def _widths(cell: Box, *, in_head: bool, is_first: bool) -> _Widths:
    if cell.plot:
        return _Widths(*[cell.plot.width + _PADDING] * 3)
    text = spelt(cell.text)
    word = min(LONGEST_WORD, max(map(_letters, text.split()), default=0))
    line = min(20 if in_head else 60, max(map(_letters, text.split("\n"))))
    if is_first:  # Names need more room than figures do.
        word = max(word, min(line, LONGEST_WORD))
    fair = word if in_head else max(word, min(line, 20 if is_first else 13))
    letter = _LETTER * (1.1 if cell.header else 1)
    return _Widths(*(_PADDING + letter * letters for letters in (word, fair, line)))


def _letters(text: str) -> float:
    return sum(map(_breadth, text))


def _breadth(letter: str) -> float:
    if east_asian_width(letter) in "WF":
        return 2
    if letter.isupper() or letter in "%mw":
        return 1.5
    return 0.6 if letter in " .,:;()fijlt" else 1


def _parts(columns: list[_Widths]) -> list[list[int]]:
    """As few as fit, of about equal size."""
    rest = len(columns) - 1
    for count in range(1, rest + 1):
        edges = [1 + rest * number // count for number in range(count + 1)]
        parts = [[0, *range(start, end)] for start, end in pairwise(edges)]
        if all(sum(columns[each].least for each in part) <= PAGE_WIDTH for part in parts):
            return parts
    return [list(range(len(columns)))]


def _shared(columns: list[_Widths]) -> list[float]:
    for low, high in pairwise(zip(*columns, strict=True)):
        if sum(low) <= PAGE_WIDTH < sum(high):
            share = (PAGE_WIDTH - sum(low)) / (sum(high) - sum(low))
            return [one + share * (other - one) for one, other in zip(low, high, strict=True)]
    total = sum(column.full for column in columns)
    return [column.full * PAGE_WIDTH / total for column in columns]
