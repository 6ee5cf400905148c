"""A table of the report as a spreadsheet's rows: a figure, its interval and its note apart."""

import re
from dataclasses import dataclass, replace

from adjudication.exports.paper import Box, Grid, spelt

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


def sheet_rows(table: Grid) -> list[list[SheetCell]]:
    columns = []
    for cells in zip(*table.rows, strict=True):
        head = [spelt(cell.text).replace("\n", " ") for cell in cells[: table.header_rows]]
        body = [_split(cell) for cell in cells[table.header_rows :]]
        for part, name in enumerate(_PARTS):
            entries = [split[part] for split in body]
            # A plot's column has no text, and so is left out.
            if any(e.value not in (None, "") for e in entries) or (any(head) and not part):
                headings = (": ".join(filter(None, (words, name))) for words in head)
                columns.append([*(SheetCell(h, bold=True, wrap=True) for h in headings), *entries])
    return [list(row) for row in zip(*columns, strict=True)]


def _split(cell: Box) -> list[SheetCell]:
    first, *rest = spelt(cell.text).split("\n")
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
