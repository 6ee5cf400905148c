"""The one dialect of every CSV file that a study hands out."""

import csv
from collections.abc import Iterable, Iterator, Sequence

# Without it, Excel reads the file in the computer's legacy encoding and garbles accents.
_BYTE_ORDER_MARK = "\ufeff"

Cell = str | int | float | None
_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def csv_lines(columns: Sequence[str], rows: Iterable[Iterable[Cell]]) -> Iterator[str]:
    """The header and then each row, with their line ends. Encode them as UTF-8."""
    line = csv.writer(_Echo()).writerow
    yield _BYTE_ORDER_MARK + line(map(as_text, columns))
    for row in rows:
        yield line([as_text(cell) if isinstance(cell, str) else cell for cell in row])


def yes_no(answer: bool | None) -> str | None:
    return None if answer is None else "yes" if answer else "no"


class _Echo:
    """A file that makes `writerow` return the line."""

    def write(self, line: str) -> str:
        return line


def as_text(cell: str) -> str:
    """Put an apostrophe before a cell that begins like a formula, so that no spreadsheet runs it.

    A cell that begins with an apostrophe gets one too, so that dropping one always undoes this.
    """
    if cell.startswith(("'", "\t", "\r", "\n")) or cell.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{cell}"
    return cell
