"""Finds the table in a grid of cells, for CSV files and worksheets alike."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from annotate.errors import Refusal
from annotate.wording import counted
from cases.tables.headers import role_of, unnamed
from cases.tables.problems import Problems, Unclear
from cases.tables.table import (
    Cell,
    FileTable,
    Misquoted,
    Row,
    Sought,
    folded,
    is_error,
    tidy_name,
    tidy_text,
    twin_header,
)

HEADER_WITHIN = 50  # rows that are not empty


class GridRow(NamedTuple):
    place: str
    cells: list[str]


def header_fit(cells: Sequence[str], sought: Sought) -> tuple[int, int]:
    """Greatest for the header: the row with most known names, or failing that the fullest."""
    return sought.likeness(cells), sum(bool(cell.strip()) for cell in cells)


def filled_rows(rows: Iterable[GridRow]) -> list[GridRow]:
    tidied = (
        GridRow(place, [c if type(c) is Misquoted else tidy_text(c) for c in cells])
        for place, cells in rows
    )
    return [row for row in tidied if any(row.cells)]


def find_table(
    source: str, rows: list[GridRow], sought: Sought, problems: Problems, notes: tuple[str, ...]
) -> FileTable:
    """Refuses with the reader's problems so far, together with those found here."""
    if not rows:
        problems.refuse_if_any()
        raise Refusal(f"{source}: there are no rows of {sought.what}.")
    if sought.headed:
        rows, said = sought.headed(rows)
        notes += tuple(said)
    start = 0 if sought.headed else _header_among(rows, sought, source)
    names = [tidy_name(cell) for cell in rows[start].cells]
    for top in (start - 1, start) if not sought.headed else ():
        if 0 <= top < len(rows) - 2 and (joined := _under_bands(*rows[top : top + 2])):
            names, start = joined, top + 1
            notes += (f"The header runs from {rows[top].place} to {rows[start].place}.",)
            break
    body = [row for row in rows[start + 1 :] if not _repeats(names, row.cells)]
    _check_widths(names, body, problems)
    problems.refuse_if_any()

    headers = _headers(names)
    table_rows = [Row(row.place, _by_header(headers, row.cells)) for row in body]
    used = {header for row in table_rows for header in row.cells}
    used |= {header for header, name in zip(headers, names, strict=True) if name}
    return FileTable(source, tuple(h for h in headers if h in used), table_rows, notes)


def _header_among(rows: list[GridRow], sought: Sought, source: str) -> int:
    if sought.header_row is None:
        fits = [header_fit(row.cells, sought) for row in rows[:HEADER_WITHIN]]
        return fits.index(max(fits))
    for at, row in enumerate(rows):
        if row.place.split()[1] == str(sought.header_row):
            return at
    cause = f"row {sought.header_row} was chosen as the header, but it is empty."
    raise Unclear(f"{source}: {cause}", "header_row")


def _under_bands(upper: GridRow, lower: GridRow) -> list[str]:
    """Where each system's merged cell stands over its own "Response" and "Score"."""
    pairs = [*zip_longest(*(map(tidy_name, row.cells) for row in (upper, lower)), fillvalue="")]
    uses = Counter(folded(below) for _, below in pairs if below)
    twins = {name for name, count in uses.items() if count > 1}
    if all(pairs[0]) and pairs[0][0] != pairs[0][1]:
        return []  # That is a case's id.
    names, band = [], ""
    for above, below in pairs:
        band = above or band
        names.append(f"{band} {below}".strip() if folded(below) in twins else below or above)
    told = [folded(n) for n, (_, below) in zip(names, pairs, strict=True) if folded(below) in twins]
    is_header = "answer" in map(role_of, twins)
    return names if is_header and len({*told}) == len(told) else []


def _repeats(names: list[str], cells: list[str]) -> bool:
    """Files that were joined end to end repeat their header."""
    pairs = zip(names, cells, strict=True)
    return len(names) == len(cells) and all(name == tidy_name(cell) for name, cell in pairs)


def _by_header(headers: list[str], cells: list[str]) -> dict[str, Cell]:
    return {header: cell for header, cell in zip(headers, cells, strict=False) if cell}


def _headers(names: list[str]) -> list[str]:
    uses = Counter(map(folded, names))

    def header(name: str, letters: str) -> str:
        if not name or is_error(name):
            return unnamed(letters)
        return twin_header(name, letters) if uses[folded(name)] > 1 else name

    return [header(name, _column_letters(index)) for index, name in enumerate(names)]


def _check_widths(names: list[str], body: list[GridRow], problems: Problems) -> None:
    named = max((index + 1 for index, name in enumerate(names) if name), default=0)
    # Empty cells at the end are padding if every row has them. On one row alone they may have
    # been pushed there by a separator inside an answer.
    evenly_padded = len({len(row.cells) for row in body}) == 1
    for place, cells in body:
        counts = f"it has {counted(len(cells), 'cell')}, but the header has {len(names)}"
        if any(isinstance(cell, Misquoted) for cell in cells) and len(cells) != len(names):
            problems.add(place, f"a double quote is not closed, or is out of place, so {counts}.")
        elif len(cells) < named:
            problems.add(
                place, f"{counts}. Add the missing cells, or put text with line breaks in quotes."
            )
        elif len(cells) > len(names) and (any(cells[len(names) :]) or not evenly_padded):
            problems.add(place, f"{counts}. Put text that contains the separator in double quotes.")


def _column_letters(index: int) -> str:
    before, last = divmod(index, 26)
    return (_column_letters(before - 1) if before else "") + chr(ord("A") + last)
