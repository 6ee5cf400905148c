"""JSON Lines: one object a line, whose keys are the columns."""

from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.tables.problems import Problems
from cases.tables.readers.records import Record, table_of
from cases.tables.readers.sought import Sought
from cases.tables.readers.text import read_lines
from cases.tables.strict_json import parse_json
from cases.tables.table import FileTable


def read_json_lines(path: Path, sought: Sought) -> FileTable:
    return table_of(path.name, *json_lines(path))


def json_lines(path: Path) -> tuple[list[Record], tuple[str, ...]]:
    lines, notes = read_lines(path)
    problems = Problems(path.name)
    records: list[Record] = []
    for number, line in enumerate(lines, start=1):
        # Files that were joined end to end have a byte-order mark at each seam.
        if line := line.lstrip("\ufeff").strip():
            if line in ("[", "{") and not records:
                raise Refusal(
                    f"{path.name}, line {number}: this is one JSON document spread over many "
                    "lines. Give it the extension .json."
                )
            try:
                records.append(Record(f"line {number}", _parse(line)))
            except Refusal as cause:
                problems.add(f"line {number}", str(cause))
    problems.refuse_if_any()
    return records, notes


def _parse(line: str) -> dict[str, Any]:
    record = parse_json(line)
    if not isinstance(record, dict):
        raise Refusal('each line must be one JSON object, such as {"question": "..."}.')
    return record
