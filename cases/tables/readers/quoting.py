"""Splits lines into cells, so that a stray quote spoils only its own cell."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from cases.tables.table import Misquoted

_INSIDE = re.compile(r'(?>(?:[^"]++|"")*)')


def split_rows(text: Iterator[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and how many lines it has."""
    ahead: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := ahead.popleft() if ahead else next(text, ""):
            taken.append(line)
            yield line

    width = 0
    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=separator, skipinitialspace=True, strict=True
            ):
                if separator == "\t" and _are_rows(taken, width):
                    break
                yield cells, len(taken)
                width = len(cells) or width
                taken.clear()
            else:
                return
        except csv.Error:
            pass
        ahead.extendleft(reversed(taken))
        taken.clear()
        cells, height = _with_strays(feed(), taken, separator)
        ahead.extendleft(reversed(taken[height:]))
        is_cut_off = not taken[height - 1].endswith(("\n", "\r")) and cells[-1].count('"') == 1
        taken.clear()
        cells = _rejoined(cells, width, separator)
        # Google Sheets saves a TSV without quoting, so there a quote is only text.
        yield list(map(str, cells)) if separator == "\t" and not is_cut_off else cells, height


def _are_rows(lines: list[str], width: int) -> bool:
    """Whether whole rows lie between two stray quotes."""
    return len(lines) > 1 and width > 1 and all(line.count("\t") == width - 1 for line in lines)


def _with_strays(feed: Iterator[str], taken: list[str], separator: str) -> tuple[list[str], int]:
    """The next row and its height. `taken` has the lines that `feed` has given so far."""
    line, at, height, cells = next(feed), 0, 1, []
    plain = re.compile(rf"[^{re.escape(separator)}\r\n]*")
    while True:
        cell = plain.match(line, at)
        assert cell
        text, end = cell[0], cell.end()
        if text.lstrip(" ").startswith('"'):
            closed = _closed(feed, taken, height, line.index('"', at) + 1, separator)
            if closed:
                text, height, end = closed
                line = taken[height - 1]
            else:
                text = Misquoted(text.strip())
        cells.append(text)
        if not line.startswith(separator, end):
            return cells, height
        at = end + 1


def _closed(
    feed: Iterator[str], taken: list[str], height: int, at: int, separator: str
) -> tuple[str, int, int] | None:
    """A rightly quoted cell's text, and the line and place of its end."""
    first, pieces = height, []
    while height <= len(taken) or next(feed, ""):
        line = taken[height - 1]
        inside = _INSIDE.match(line, at)
        assert inside
        pieces.append(inside[0])
        if (end := inside.end()) < len(line):
            spanned = taken[first - 1 : height]
            swallows = separator == "\t" and _are_rows(spanned, spanned[0].count("\t") + 1)
            if swallows or line[end + 1 : end + 2] not in ("", separator, "\r", "\n"):
                return None
            return "".join(pieces).replace('""', '"'), height, end + 1
        height, at = height + 1, 0
    return None


def _rejoined(cells: list[str], width: int, separator: str) -> list[str]:
    """A quoted cell whose own quotes were not doubled has been cut at its separators."""
    strays = [at for at, cell in enumerate(cells) if isinstance(cell, Misquoted)]
    if not strays or not 0 < width < len(cells):
        return cells
    start, end = strays[0], strays[0] + len(cells) - width + 1
    if end > len(cells) or not cells[end - 1].endswith('"'):
        return cells
    return [*cells[:start], Misquoted(separator.join(cells[start:end])), *cells[end:]]
