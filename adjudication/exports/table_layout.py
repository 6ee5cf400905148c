"""Fits a table to a page: the width of each column, and where a wide table continues."""

from collections.abc import Iterator
from dataclasses import replace
from unicodedata import east_asian_width

from adjudication.exports.blocks import Cell, Run, Table, plain

PAGE_WIDTH = 482  # points: A4, less margins of 2 cm
LONGEST_WORD = 16  # letters; a longer one may be broken
_LETTER = 4.7  # points, in a table
_PADDING = 9
_LONGEST_LINE = 60  # letters


def fitted(table: Table) -> Iterator[tuple[Table, list[float]]]:
    """The table with its columns' widths; in parts if need be, each with the first column."""
    least, wanted = [_PADDING + _LETTER] * table.columns, [_PADDING + _LETTER] * table.columns
    for cell in table.cells:
        if cell.columns == 1:
            narrow, wide = _widths(cell, in_head=cell.row < table.header_rows)
            least[cell.column] = max(least[cell.column], narrow)
            wanted[cell.column] = max(wanted[cell.column], narrow, wide)
    least[0] = max(least[0], min(wanted[0], 100))  # Names need more room than figures do.

    parts = [[0]]
    for column in range(1, table.columns):
        if sum(least[each] for each in [*parts[-1], column]) > PAGE_WIDTH:
            parts.append([0])
        parts[-1].append(column)
    for number, part in enumerate(parts, 1):
        caption = table.caption
        if len(parts) > 1:
            caption += (Run(f"{' ' if caption else ''}(part {number} of {len(parts)})"),)
        widths = _shared([least[each] for each in part], [wanted[each] for each in part])
        yield Table(caption, tuple(_cells_in(table, part)), table.header_rows), widths


def _widths(cell: Cell, *, in_head: bool) -> tuple[float, float]:
    if cell.plot:
        return cell.plot.width + _PADDING, cell.plot.width + _PADDING
    text = plain(cell.text)
    word = min(LONGEST_WORD, max(map(_letters, text.split()), default=0))
    line = min(_LONGEST_LINE, max(map(_letters, text.split("\n"))))
    if in_head:
        line = min(line, 20)
    elif cell.align != "left":  # An interval reads best on one line.
        word = max(word, min(line, 13))
    bold = 1.1 if cell.header else 1
    return _PADDING + _LETTER * bold * word, _PADDING + _LETTER * bold * line


def _letters(text: str) -> float:
    return sum(
        2 if east_asian_width(c) in "WF" else 1.4 if c.isupper() or c in "%mw" else 1 for c in text
    )


def _shared(least: list[float], wanted: list[float]) -> list[float]:
    if sum(wanted) <= PAGE_WIDTH:
        return [width * PAGE_WIDTH / sum(wanted) for width in wanted]
    share = (PAGE_WIDTH - sum(least)) / (sum(wanted) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]


def _cells_in(table: Table, part: list[int]) -> Iterator[Cell]:
    for cell in table.cells:
        covered = [at for at, each in enumerate(part) if 0 <= each - cell.column < cell.columns]
        if covered:
            yield replace(cell, column=covered[0], columns=len(covered))
