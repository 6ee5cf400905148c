"""Excel and OpenDocument workbooks."""

import re
import zlib
from dataclasses import replace
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from annotate.errors import Refusal
from cases.importing import limits
from cases.importing.archives import check_members
from cases.importing.problems import Problems, Unclear, listed, quoted, refuse_together
from cases.importing.readers.grid import HEADER_WITHIN, GridRow, filled_rows, find_table
from cases.importing.readers.open_document import spread_of
from cases.importing.readers.sought import Sought
from cases.importing.table import Table, folded

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
# zipfile raises the middle ones for a cut-off, encrypted or oddly compressed member.
_DAMAGE = (
    CalamineError,
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OSError,
    ExpatError,
)
_Sheets = dict[str, list[GridRow]]


def read_workbook(path: Path, sought: Sought) -> Table:
    sheets = _filled_sheets(path, sought, [])
    names = _with_a_table(sheets, sought)
    if len(names) > 1:
        raise Refusal(
            f"{path.name}: each of the sheets {listed(names)} could hold the {sought.what}. "
            f"{sought.sheet_remedy}"
        )
    return _tables(path, sheets, names, sought)[0]


def read_sheets(path: Path, sought: Sought, visible: list[str]) -> list[Table]:
    """Every sheet that could hold the table. The names of all are added to `visible`."""
    sheets = _filled_sheets(path, sought, visible)
    return _tables(path, sheets, _with_a_table(sheets, sought), sought)


def _filled_sheets(path: Path, sought: Sought, visible: list[str]) -> _Sheets:
    try:
        if is_zipfile(path):  # An .xls is none, and has at most 65,536 rows of 256 cells.
            _check_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            visible += _candidate_sheets(path, workbook, None)
            names = _candidate_sheets(path, workbook, sought.sheet)
            sheets = {name: _rows(workbook.get_sheet_by_name(name)) for name in names}
    except _DAMAGE as error:
        raise Refusal(
            f"{path.name}: this is not a workbook that can be read; it is damaged, protected by "
            "a password or in another format. Open it and save it again as .xlsx."
        ) from error
    return {name: rows for name, rows in sheets.items() if rows} or {next(iter(sheets), ""): []}


def _tables(path: Path, sheets: _Sheets, names: list[str], sought: Sought) -> list[Table]:
    only = f"Read only the sheet{'s' * (len(names) > 1)} {listed(names)}."
    tables, refusals = [], []
    for name in names:
        source = f"{path.name}, sheet {quoted(name)}"
        notes = (only,) if len(sheets) > len(names) and name == names[0] else ()
        try:
            table = find_table(source, sheets[name], sought, Problems(source), notes)
            tables.append(replace(table, name=name))
        except Refusal as refusal:
            refusals.append(refusal)
    refuse_together(refusals)
    return tables


def _check_size(path: Path) -> None:
    with ZipFile(path) as archive:
        check_members(path, archive)
        for member in archive.infolist():
            # Reading stops at the declared size, so a member that understates it is damaged.
            with archive.open(member) as stream:
                rows, letters, tail = 0, b"", b""
                while chunk := stream.read(limits.MEGABYTE):
                    for column, row in _FILLED_CELL.findall(tail + chunk):
                        rows = max(rows, int(row))
                        letters = max(letters, column.rjust(3, b"@"))
                    tail = chunk[-200:]
            _check_extent(path, rows, letters)
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as stream:
                if spread_of(stream) > limits.CELLS:
                    raise Refusal(
                        f"{path.name}: a sheet is over the limit of {limits.CELLS:,} cells. "
                        "Delete stray cells outside the table."
                    )


def _check_extent(path: Path, rows: int, letters: bytes) -> None:
    """Calamine allocates the whole rectangle, and ends the process if it cannot."""
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
    if rows * width > limits.CELLS:
        raise Refusal(
            f"{path.name}: a sheet reaches row {rows:,} and column {letters.decode().lstrip('@')}; "
            f"the limit is {limits.CELLS:,} cells. Delete stray cells outside the table."
        )


def _candidate_sheets(path: Path, workbook: CalamineWorkbook, chosen: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not chosen:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if matches := [sheet.name for sheet in sheets if folded(sheet.name) == folded(chosen)]:
        return matches
    raise Unclear(
        f"{path.name}: {quoted(chosen)} was chosen, but there is no such sheet. "
        f"The sheets are {listed([sheet.name for sheet in sheets])}.",
        "sheet",
    )


def _with_a_table(sheets: _Sheets, sought: Sought) -> list[str]:
    with_header = [
        name
        for name, rows in sheets.items()
        if any(sought.likeness(row.cells) for row in rows[:HEADER_WITHIN])
    ]
    return with_header or list(sheets)


def _rows(sheet: CalamineSheet) -> list[GridRow]:
    grid = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A cell merged downwards, such as a question beside its answers, counts on each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    return filled_rows(GridRow(f"row {n}", row) for n, row in enumerate(grid, 1) if any(row))


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        # Excel shows 15 digits; the rest is rounding noise.
        return str(int(value)) if value.is_integer() else f"{value:.15g}"
    return str(value)
