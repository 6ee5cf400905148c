"""One JSON document: a list of objects, alone or under one key, or objects by their ids."""

from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.tables.headers import best_for
from cases.tables.problems import Problems, quoted
from cases.tables.readers.records import Record, table_of
from cases.tables.readers.sought import Sought
from cases.tables.readers.text import read_lines
from cases.tables.strict_json import parse_json
from cases.tables.table import FileTable


def read_json(path: Path, sought: Sought) -> FileTable:
    document, notes = json_document(path)
    return table_of(path.name, records_in(document, path.name), notes)


def json_document(path: Path) -> tuple[Any, tuple[str, ...]]:
    lines, notes = read_lines(path)
    text = "".join(lines)
    try:
        return parse_json(text), notes
    except Refusal as cause:
        hint = " If each line is an object, name the file .jsonl." * ("Extra data" in str(cause))
        raise Refusal(f"{path.name}: {cause}{hint}") from cause


def records_in(document: Any, source: str) -> list[Record]:
    problems = Problems(source)
    entries = _entries(document)
    for place, entry in entries:
        if not isinstance(entry, dict):
            problems.add(place, 'it must be a JSON object, such as {"question": "..."}.')
    problems.refuse_if_any()
    return [Record(*entry) for entry in entries]


def _entries(document: Any) -> list[tuple[str, Any]]:
    if isinstance(document, dict) and not {"messages", "question"}.isdisjoint(document):
        document = _by_row(document)
    elif isinstance(document, dict):
        lists = [v for v in document.values() if v and isinstance(v, list) and type(v[0]) is dict]
        if len(lists) == 1 and not best_for("question", document):
            document = lists[0]
        elif all(isinstance(value, dict) for value in document.values()):
            return [
                (f"record {quoted(key)}", value if best_for("case", value) else {"id": key} | value)
                for key, value in document.items()
            ]
    entries = document if isinstance(document, list) else [document]
    return [(f"record {number}", entry) for number, entry in enumerate(entries, 1)]


def _by_row(document: dict[str, Any]) -> list[dict[str, Any]]:
    """pandas writes an object for each column. Anything else with a question is one record."""
    if not all(isinstance(column, dict) for column in document.values()):
        return [document]
    rows = dict.fromkeys(row for column in document.values() for row in column)
    return [{name: column.get(row) for name, column in document.items()} for row in rows]
