"""The report, the ratings and their dictionary as one workbook, written a row at a time."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from adjudication.document.blocks import Blocks
from adjudication.exports.csv_lines import Cell, as_text
from adjudication.exports.dictionary import RATING_COLUMNS
from adjudication.exports.paper import HEAT, Box, Grid, Line, Printed, on_paper, spelt
from adjudication.exports.ratings_csv import in_columns
from cases.normalise import direction

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header
_RATINGS, _DICTIONARY = "Ratings", "Data dictionary"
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


def write_workbook(path: Path, blocks: Blocks, ratings: Iterable[Mapping[str, Cell]]) -> None:
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        book.use_zip64()
        writer = _Writer(book)
        writer.report(blocks)
        writer.listing(_RATINGS, list(RATING_COLUMNS), map(in_columns, ratings), [14] * 40)
        writer.listing(_DICTIONARY, ["column", "holds"], iter(RATING_COLUMNS.items()), [22, 160])


class _Writer:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.formats: dict[object, Any] = {}

    def report(self, blocks: Blocks) -> None:
        """A sheet for each section, with its text, which says what the tables leave out."""
        sheet, row = self._section("Report"), 0
        for block in on_paper(blocks):
            if isinstance(block, Line) and block.level == 2:
                name = spelt(block.text)
                taken = name.casefold() in (_RATINGS.casefold(), _DICTIONARY.casefold())
                sheet, row = self._section(f"{name} (report)" if taken else name), 0
            for entries in _rows(block):
                for column, entry in enumerate(entries):
                    self._write(sheet, row, column, entry.value, self._format(entry))
                row += 1

    def listing(
        self, name: str, header: list[str], rows: Iterator[Sequence[Cell]], widths: list[int]
    ) -> None:
        while True:
            sheet = self._sheet(name)
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(header):
                sheet.set_column(column, column, widths[column])
                sheet.write_string(0, column, title, self._format(SheetCell(title, bold=True)))
            for row, values in enumerate(islice(rows, ROWS_A_SHEET), 1):
                for column, value in enumerate(values):
                    if value is not None:
                        self._write(sheet, row, column, value, None)
            if (following := next(rows, None)) is None:
                return
            rows = chain([following], rows)

    def _section(self, name: str) -> Any:
        sheet = self._sheet(name)
        sheet.set_column(0, 0, 42)
        sheet.set_column(1, 200, 16)
        return sheet

    def _sheet(self, name: str) -> Any:
        name = stem = re.sub(r"[\[\]:*?/\\'\s]+", " ", name)[:27].strip() or "Section"
        taken, number = {sheet.name.lower() for sheet in self.book.worksheets()} | {"history"}, 1
        while name.lower() in taken:
            name = f"{stem} {(number := number + 1)}"
        return self.book.add_worksheet(name)

    def _format(self, entry: SheetCell) -> Any:
        rtl = isinstance(entry.value, str) and direction(entry.value) == "rtl"
        key = (entry.bold, entry.wrap, entry.number_format, entry.heat, rtl)
        if key not in self.formats:
            look = {"bold": entry.bold, "text_wrap": entry.wrap, "num_format": entry.number_format}
            if rtl:
                look["reading_order"] = 2
            if entry.heat is not None:
                look["bg_color"], look["font_color"] = HEAT[entry.heat]
            self.formats[key] = self.book.add_format({"valign": "top", **look})
        return self.formats[key]

    def _write(self, sheet: Any, row: int, column: int, value: Cell, look: Any) -> None:
        if not isinstance(value, str):
            if value is not None:
                sheet.write_number(row, column, value, look)
        elif value.startswith("<r>"):  # XlsxWriter would take it for its own markup.
            sheet.write_rich_string(row, column, "<", "r", value[2:32_767])
        elif as_text(value) != value:  # It stays text even when someone edits the cell.
            if "quoted" not in self.formats:
                self.formats["quoted"] = self.book.add_format({"quote_prefix": True})
            sheet.write_string(row, column, value, self.formats["quoted"])
        elif value:
            sheet.write_string(row, column, value, look)


def _rows(block: Printed) -> Iterator[list[SheetCell]]:
    match block:
        case Line(text, style, level):
            yield from [[]] * (level > 2)
            said = "• " * (style == "bullet") + spelt(text)
            yield [SheetCell(said, bold=bool(level) or style == "label")]
        case Grid(caption):
            yield [SheetCell(spelt(caption), bold=True)]
            yield from _sheet_rows(block)
            yield []


def _sheet_rows(table: Grid) -> list[list[SheetCell]]:
    """A figure, its interval and its note stand apart."""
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
