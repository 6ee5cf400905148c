"""What a reader looks for, and the one shape that every reader yields."""

import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from cases.tables.headers import Role
    from cases.tables.readers.grid import GridRow

# Numbers and dates are text by now; only JSON's lists and objects are not.
Cell = str | list[Any] | dict[str, Any]

_LINE_BREAK = re.compile(r"\r\r\n|\r\n?")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_UNINDENTED_LINE = re.compile(r"^\S", re.MULTILINE)
_ERROR = re.compile(
    r"#[¡¿]?(?:REF|DIV/0|VALUE|NAME|N[UÚ]M|NULL|SPILL|CALC|ERROR|VALORE?|VALEUR|NOM(?:BRE|E)?|NULO"
    r"|BEZUG|WERT|ZAHL|RIF)[!?]|Err:5\d\d"
)
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_TWIN = re.compile(r" \(column [A-Z]+\)$")


class Misquoted(str):
    """A cell with a stray quote. It refuses the file only if its column is used."""


class Row(NamedTuple):
    place: str  # As the user's editor numbers it: "row 7", "line 12".
    cells: dict[str, Cell]  # By header. Empty cells are left out.


@dataclass(frozen=True)
class FileTable:
    source: str  # The file and sheet, for messages.
    headers: tuple[str, ...]
    rows: list[Row]
    notes: tuple[str, ...] = ()
    name: str = ""  # of its sheet or file, which may be a system's
    # What the reader of a tool's format knows. The user's choices still come first.
    roles: "dict[Role, str]" = field(default_factory=dict)
    only_questions: bool = False
    spare: tuple[str, ...] = ()  # answers that are ignored unless chosen
    units: dict[str, str] = field(default_factory=dict)  # by header, from a row under it

    def noting(self, format_name: str, notes: tuple[str, ...] = ()) -> "FileTable":
        return replace(self, notes=(f"Read as {format_name}.", *notes, *self.notes))

    def column(self, header: str) -> list[Cell]:
        """The column's cells that are not empty, less a spreadsheet's errors."""
        cells = (row.cells[header] for row in self.rows if header in row.cells)
        return [cell for cell in cells if not is_error(cell)]


def is_error(cell: Cell) -> bool:
    """True of what a formula that failed shows, such as "#REF!" or "#¡VALOR!"."""
    return isinstance(cell, str) and bool(_ERROR.fullmatch(cell))


def twin_header(name: str, letters: str) -> str:
    """For each of several columns with one name."""
    return f"{name} (column {letters})"


def as_written(header: str) -> str:
    return _TWIN.sub("", header)


def tidy_text(text: str) -> str:
    """Undo what saving did to a cell: other line breaks, Excel's escape for them, padding."""
    if "_x000" in text:
        text = text.replace("_x000D_", "\r").replace("_x000d_", "\r")
    if "\r" in text:
        text = _LINE_BREAK.sub("\n", text)
    if text[:1].isspace() and not _UNINDENTED_LINE.search(text):
        # Stripping only the first line of an indented list would nest the rest under it.
        text = textwrap.dedent(text)
    return text.strip()


def tidy_name(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", _INVISIBLE.sub("", name))
    return " ".join(name.split())


def narrow(text: str) -> str:
    """East Asian keyboards type letters and digits in full width."""
    return text if text.isascii() else text.translate(_NARROW)


def folded(name: str) -> str:
    """Equal for names that differ only by letter case, width or stray spaces."""
    return narrow(tidy_name(name)).casefold()


def spelling_of(value: str) -> str:
    """Equal for values of a field that also differ by a sign's form or a closing full stop."""
    return folded(unicodedata.normalize("NFKC", value)).removesuffix(".")


@dataclass(frozen=True)
class Sought:
    """The kind of table that a reader looks for."""

    what: str  # for messages: "answers", "people"
    likeness: Callable[[Sequence[str]], int]  # of a row to the header; zero if it is none
    sheet_remedy: str = "Delete or hide the others."  # when several sheets fit
    sheet: str | None = None
    header_row: int | None = None  # By default, the likeliest.
    # Where a header can take several rows: the grid with one row of headers first, and notes.
    headed: "Callable[[list[GridRow]], tuple[list[GridRow], list[str]]] | None" = None
