"""The tables of ratings in a file: one, or one for each sheet of a workbook that has some."""

from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from annotate.errors import Refusal
from cases.importing.problems import quoted
from cases.importing.ratings.columns import RatingColumns
from cases.importing.readers import read_table
from cases.importing.readers.grid import HEADER_WITHIN
from cases.importing.readers.sought import Sought
from cases.importing.table import Table

_REMEDY = "Name one with --sheet."


def read_sheets(path: Path, columns: RatingColumns, notes: list[str]) -> dict[str, Table]:
    """By the name that the table's question gets if no column names it."""

    def read(sheet: str | None) -> Table:
        return read_table(path, Sought("ratings", columns.likeness, _REMEDY, sheet))

    try:
        table = read(columns.sheet)
    except Refusal as refusal:
        # Only by then has the workbook passed the reader's checks of size and damage.
        if not str(refusal).endswith(_REMEDY):
            raise
        if not (names := _sheets_with_a_header(path, columns, notes)):
            raise
        return {name: read(name) for name in names}
    notes.extend(table.notes)
    return {columns.sheet or "": table}


def _sheets_with_a_header(path: Path, columns: RatingColumns, notes: list[str]) -> list[str]:
    names = []
    with CalamineWorkbook.from_path(path) as workbook:
        for sheet in workbook.sheets_metadata:
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible:
                rows = workbook.get_sheet_by_name(sheet.name).to_python(nrows=HEADER_WITHIN)
                if any(columns.likeness([str(cell) for cell in row]) for row in rows):
                    names.append(sheet.name)
                else:
                    notes.append(f"Left out the sheet {quoted(sheet.name)}: no known column.")
    return names
