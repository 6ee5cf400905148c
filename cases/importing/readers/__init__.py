"""One reader for each format. To add one, write a function that returns a Table, and list it."""

from collections.abc import Callable
from pathlib import Path

from annotate.errors import Refusal
from cases.importing import limits
from cases.importing.cells import unstorable
from cases.importing.problems import quoted
from cases.importing.readers.delimited import read_delimited
from cases.importing.readers.json_lines import read_json_lines
from cases.importing.readers.sought import Sought
from cases.importing.readers.workbook import read_workbook
from cases.importing.table import Table

Reader = Callable[[Path, Sought], Table]

READERS: dict[str, Reader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,  # Excel's "Unicode text".
    ".xlsx": read_workbook,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
}


def read_table(path: Path, sought: Sought) -> Table:
    try:
        table = _reader_for(path, sought)(path, sought)
    except OSError as error:
        raise Refusal(f"{path.name}: the file cannot be read ({error.strerror}).") from error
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


def _reader_for(path: Path, sought: Sought) -> Reader:
    if not path.exists():
        raise Refusal(f"{path}: there is no such file.")
    if not path.is_file():
        raise Refusal(f"{path}: this is a folder or a device, not a file.")
    reader = READERS.get(path.suffix.lower())
    if reader is None:
        raise Refusal(
            f"{path.name}: the extension is not one that Annotate reads. "
            f"Save the {sought.what} as one of {', '.join(READERS)}."
        )
    if sought.sheet and reader is not read_workbook:
        raise Refusal(f"{path.name}: only a workbook has sheets. Leave out --sheet.")
    size = path.stat().st_size
    if not size:
        raise Refusal(f"{path.name}: the file is empty.")
    if size > limits.FILE_MEGABYTES * limits.MEGABYTE:
        raise Refusal(f"{path.name}: the file is over the limit of {limits.FILE_MEGABYTES} MB.")
    return reader
