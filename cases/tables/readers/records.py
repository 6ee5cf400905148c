"""JSON documents and JSON Lines. Their objects are the rows, and their keys the columns."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from annotate.errors import Refusal
from cases.tables.headers import best_for, unnamed
from cases.tables.problems import Problems, quoted
from cases.tables.readers.text import read_lines
from cases.tables.strict_json import distinct_keys, parse_json
from cases.tables.table import Cell, FileTable, Row, Sought, folded, tidy_name, tidy_text


class Record(NamedTuple):
    place: str
    values: dict[str, Any]


def table_of(source: str, records: Iterable[Record], notes: Iterable[str] = ()) -> FileTable:
    headers: dict[str, str] = {}

    @cache
    def header_for(key: str) -> str:
        return headers.setdefault(folded(key), tidy_name(key) or unnamed("0"))

    problems = Problems(source)
    rows = []
    for place, values in records:
        with problems.at(place):
            record = distinct_keys([(header_for(key), value) for key, value in values.items()])
            if cells := {h: cell for h, value in record.items() if (cell := _cell(value)) != ""}:
                rows.append(Row(place, cells))
    problems.refuse_if_any()
    return FileTable(source, tuple(headers.values()), rows, tuple(notes))


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return tidy_text(value)
    if isinstance(value, dict | list):
        return value
    return "" if value is None else json.dumps(value).removesuffix(".0")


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
    """A list of objects, alone or under one key, or objects by their ids."""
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
            with problems.at(place := f"line {number}"):
                if not isinstance(record := parse_json(line), dict):
                    raise Refusal('each line must be one JSON object, such as {"question": "..."}.')
                records.append(Record(place, record))
    problems.refuse_if_any()
    return records, notes
