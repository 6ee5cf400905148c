import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import IO, cast
from xml.parsers import expat
from zipfile import ZipFile, is_zipfile

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.archives import DAMAGE, check_members
from cases.tables.problems import Problems, Unclear, listed, quoted, refuse_together
from cases.tables.readers import sheet_process
from cases.tables.readers.grid import HEADER_WITHIN, GridRow, filled_rows, find_table
from cases.tables.table import FileTable, Sought, folded

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_Sheets = dict[str, list[GridRow]]


def read_workbook(path: Path, sought: Sought) -> FileTable:
    sheets = _filled_sheets(path, sought, [])
    names = _with_a_table(sheets, sought)
    if len(names) > 1:
        raise Refusal(
            f"{path.name}: each of the sheets {listed(names)} could hold the {sought.what}. "
            f"{sought.sheet_remedy}"
        )
    return _tables(path, sheets, names, sought)[0]


def read_sheets(path: Path, sought: Sought, visible: list[str]) -> list[FileTable]:
    """Every sheet that could hold the table. The names of all are added to `visible`."""
    sheets = _filled_sheets(path, sought, visible)
    return _tables(path, sheets, _with_a_table(sheets, sought), sought)


def _filled_sheets(path: Path, sought: Sought, visible: list[str]) -> _Sheets:
    try:
        if is_zipfile(path):  # An .xls is none.
            _check_size(path)
        sheets = _read_apart(path, sought.sheet, visible)
    except (*DAMAGE, ValueError, expat.ExpatError) as error:
        raise Refusal(
            f"{path.name}: this is not a workbook that can be read; it is damaged, protected by "
            "a password or in another format. Open it and save it again as .xlsx."
        ) from error
    return {name: rows for name, rows in sheets.items() if rows} or {next(iter(sheets), ""): []}


def _read_apart(path: Path, chosen: str | None, visible: list[str]) -> _Sheets:
    most = limits.WORKBOOK_MEMORY_MEGABYTES, limits.FILE_MEGABYTES
    program = [sys.executable, "-P", sheet_process.__file__, str(path)]
    program += [str(megabytes * limits.MEGABYTE) for megabytes in most]
    pipe, quiet = subprocess.PIPE, subprocess.DEVNULL  # Its errors could quote a cell.
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=quiet) as reader:
        asked, told = cast(IO[bytes], reader.stdin), cast(IO[bytes], reader.stdout)
        try:
            worksheets = pickle.load(told)
            visible += _candidate_sheets(path, worksheets, None)
            pickle.dump(names := _candidate_sheets(path, worksheets, chosen), asked)
            asked.flush()
            return {
                name: filled_rows(GridRow(f"row {n}", row) for n, row in pickle.load(told))
                for name in names
            }
        except (EOFError, pickle.UnpicklingError) as error:
            if reader.wait() == sheet_process.DAMAGED:
                raise EOFError from error
            raise Refusal(
                f"{path.name}: it is damaged or, with its cells written out, over the limit of "
                f"{limits.FILE_MEGABYTES} MB. Delete stray cells, or save the table as CSV."
            ) from error


def _tables(path: Path, sheets: _Sheets, names: list[str], sought: Sought) -> list[FileTable]:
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
    """The usual way to be too large, named before any memory is spent on it."""
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(letters[::-1]))
    if rows * width > limits.CELLS:
        raise Refusal(
            f"{path.name}: a sheet reaches row {rows:,} and column {letters.decode().lstrip('@')}; "
            f"the limit is {limits.CELLS:,} cells. Delete stray cells outside the table."
        )


def _candidate_sheets(path: Path, sheets: dict[str, bool], chosen: str | None) -> list[str]:
    """`sheets` says of each whether it is visible."""
    if not chosen:
        return [name for name, is_visible in sheets.items() if is_visible]
    if matches := [name for name in sheets if folded(name) == folded(chosen)]:
        return matches
    raise Unclear(
        f"{path.name}: {quoted(chosen)} was chosen, but there is no such sheet. "
        f"The sheets are {listed(list(sheets))}.",
        "sheet",
    )


def _with_a_table(sheets: _Sheets, sought: Sought) -> list[str]:
    with_header = [
        name
        for name, rows in sheets.items()
        if any(sought.likeness(row.cells) for row in rows[:HEADER_WITHIN])
    ]
    return with_header or list(sheets)


def spread_of(content: IO[bytes]) -> int:
    """The cells in an OpenDocument's largest sheet: a few bytes can repeat one a billion times."""
    row = column = width = most = 0

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, width, most
        if name == "table:table":
            row = width = 0
        elif name == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif name in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if any(attribute.startswith("office:") for attribute in attributes):
                width = max(width, column)
                most = max(most, row * width)

    parser = expat.ParserCreate()
    parser.StartElementHandler = enter
    parser.ParseFile(content)
    return most
