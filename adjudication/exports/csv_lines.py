"""The one dialect of every CSV file that a study hands out."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from adjudication.exports.spreadsheet_text import as_text

# Without it, Excel reads the file in the computer's legacy encoding and garbles accents.
_BYTE_ORDER_MARK = "\ufeff"

Cell = str | int | float | None


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Cell]]) -> Iterator[str]:
    """The header and then each row, with their line ends. Encode them as UTF-8."""
    yield _BYTE_ORDER_MARK + _line(columns)
    for row in rows:
        yield _line(row[column] for column in columns)


def yes_no(answer: bool | None) -> str | None:
    return None if answer is None else "yes" if answer else "no"


def _line(cells: Iterable[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()
