"""One reader for each format. To add one, write a function that returns a Table, and list it."""

from collections.abc import Callable, Collection
from pathlib import Path

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.cells import unstorable
from cases.tables.margins import without_margins
from cases.tables.problems import quoted
from cases.tables.readers.delimited import read_delimited
from cases.tables.readers.records import read_json, read_json_lines
from cases.tables.readers.workbook import read_sheets, read_workbook
from cases.tables.table import FileTable, Sought

Reader = Callable[[Path, Sought], FileTable]

READERS: dict[str, Reader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,  # Excel's "Unicode text".
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".xls": read_workbook,
    ".ods": read_workbook,
    ".json": read_json,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}


def read_table(path: Path, sought: Sought) -> FileTable:
    return without_margins(_whole_table(path, sought))


def _whole_table(path: Path, sought: Sought) -> FileTable:
    check_file(path, READERS, sought.what)
    reader = READERS[path.suffix.lower()]
    if sought.sheet and reader is not read_workbook:
        raise Refusal(f"{path.name}: only a workbook has sheets. Choose no sheet.")
    return checked(reader(path, sought), sought)


def read_tables(path: Path, sought: Sought, sheets: list[str]) -> list[FileTable]:
    """One for each sheet that has one, with its margins. Sheets' names are added to `sheets`."""
    if not is_workbook(path):
        return [_whole_table(path, sought)]
    check_file(path, READERS, sought.what)
    tables = read_sheets(path, sought, sheets)
    return [checked(table, sought) for table in [t for t in tables if t.rows] or tables]


def is_workbook(path: Path) -> bool:
    return READERS.get(path.suffix.lower()) is read_workbook


def checked(table: FileTable, sought: Sought) -> FileTable:
    if not table.rows:
        raise Refusal(f"{table.source}: there are no rows of {sought.what}.")
    if len(table.rows) * len(table.headers) > limits.CELLS:
        raise Refusal(
            f"{table.source}: there are {len(table.rows):,} rows of {len(table.headers):,} "
            f"columns; the limit is {limits.CELLS:,} cells."
        )
    for header in table.headers:
        if character := unstorable(header):
            raise Refusal(f"{table.source}: the header {quoted(header)} contains {character}.")
    return table


def check_file(path: Path, suffixes: Collection[str], what: str) -> None:
    try:
        found = path.stat()
    except FileNotFoundError as error:
        raise Refusal(f"{path}: there is no such file.") from error
    except OSError as error:
        raise Refusal(f"{path.name}: the file cannot be read ({error.strerror}).") from error
    if not path.is_file():
        raise Refusal(f"{path}: this is a folder or a device, not a file.")
    if path.suffix.lower() not in suffixes:
        raise Refusal(
            f"{path.name}: the extension is not one that Annotate reads. "
            f"Save the {what} as one of {', '.join(suffixes)}."
        )
    if not found.st_size:
        raise Refusal(f"{path.name}: the file is empty.")
    if found.st_size > limits.FILE_MEGABYTES * limits.MEGABYTE:
        raise Refusal(f"{path.name}: the file is over the limit of {limits.FILE_MEGABYTES} MB.")
