"""A table of the report as a spreadsheet's rows: a figure, its interval and its note apart."""

import re
from dataclasses import dataclass, replace

from adjudication.exports.blocks import Cell, TableBlock, plain

_NUMBER = r"[−+-]?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,14})(?:\.\d+)?%?"
_INTERVAL = re.compile(rf"\(?(?:95% CI:? )?({_NUMBER})\sto\s({_NUMBER})\)?")
_PARTS = ("", "95% CI from", "95% CI to", "note")


@dataclass(frozen=True)
class SheetCell:
    value: str | float | None = None
    bold: bool = False
    wrap: bool = False
    number_format: str = "General"
    heat: int | None = None


def sheet_rows(table: TableBlock) -> list[list[SheetCell]]:
    split = {
        (cell.row, cell.column): _split(cell)
        for cell in table.cells
        if cell.row >= table.header_rows
    }
    used = {
        (column, part)
        for (_, column), entries in split.items()
        for part, entry in enumerate(entries)
        if entry.value not in (None, "")
    }
    # A plot's column has no text, and so is left out.
    used |= {(cell.column, 0) for cell in table.cells if cell.text}
    rows = [dict.fromkeys(sorted(used), SheetCell()) for _ in range(table.rows)]
    for cell in table.cells:
        for row in rows[cell.row : cell.row + cell.rows]:
            for column, part in row:
                if cell.row >= table.header_rows:
                    if column == cell.column:
                        row[column, part] = split[cell.row, column][part]
                elif 0 <= column - cell.column < cell.columns:
                    words = (plain(cell.text).replace("\n", " "), _PARTS[part])
                    row[column, part] = SheetCell(
                        ": ".join(filter(None, words)), bold=True, wrap=True
                    )
    return [list(row.values()) for row in rows]


def _split(cell: Cell) -> list[SheetCell]:
    first, *rest = plain(cell.text).split("\n")
    if cell.header or (cell.align == "left" and cell.heat is None):  # Names such as 4.10 are text.
        return [
            SheetCell(first, wrap=True),
            SheetCell(),
            SheetCell(),
            SheetCell("; ".join(rest), wrap=True),
        ]
    ends = [SheetCell(), SheetCell()]
    if rest and (interval := _INTERVAL.fullmatch(rest[0])):
        ends, rest = [_entry(end) for end in interval.groups()], rest[1:]
    return [replace(_entry(first), heat=cell.heat), *ends, SheetCell("; ".join(rest), wrap=True)]


def _entry(text: str) -> SheetCell:
    if not re.fullmatch(_NUMBER, text):
        return SheetCell(text, wrap=len(text) < 200)
    digits = text.replace("−", "-").replace(",", "").removesuffix("%")
    places = len(digits.partition(".")[2])
    pattern = "#,##0" + "." * bool(places) + "0" * places
    if text.endswith("%"):
        return SheetCell(float(f"{digits}e-2"), number_format=f"{pattern}%")
    return SheetCell(float(digits), number_format=pattern)
