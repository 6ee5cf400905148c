"""JSON documents and JSON Lines. Their objects are the rows, and their keys the columns."""

import json
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from annotate.errors import Refusal
from cases.tables.cells import appears_twice, repeated_key
from cases.tables.headers import best_for, known_field, role_of, unnamed
from cases.tables.problems import Problems, listed, quoted
from cases.tables.readers.text import read_lines
from cases.tables.strict_json import marking_repeats, parse_json
from cases.tables.table import Cell, FileTable, Row, Sought, folded, tidy_name, tidy_text

_WRAPPERS = ("data", "result", "results", "output", "outputs", "dataset", "response")


class Record(NamedTuple):
    place: str
    values: dict[str, Any]


def table_of(source: str, records: Iterable[Record], notes: Iterable[str] = ()) -> FileTable:
    headers: dict[str, str] = {}

    @cache
    def header_for(key: str) -> str:
        return headers.setdefault(folded(key), tidy_name(key) or unnamed("0"))

    problems = Problems(source)
    rows, twice = [], dict[str, str]()
    for place, values in records:
        record = {}
        with problems.at(place):
            record = marking_repeats([(header_for(key), value) for key, value in values.items()])
        if cells := {h: cell for h, value in record.items() if (cell := _cell(value)) != ""}:
            rows.append(Row(place, cells))
        for header in (h for h, cell in cells.items() if "\0" in cell and repeated_key(cell)):
            twice.setdefault(header, place)
            if role_of(header) or known_field(header):
                problems.add(place, appears_twice(header))
    problems.refuse_if_any()
    said = (f"Not read where it has two values, as on {p}: {quoted(h)}." for h, p in twice.items())
    return FileTable(source, tuple(headers.values()), rows, (*notes, *said))


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return tidy_text(value)
    if isinstance(value, dict | list):
        return value
    return "" if value is None else json.dumps(value).removesuffix(".0")


def read_json(path: Path, sought: Sought) -> FileTable:
    document, notes = json_document(path)
    if len(lists := lists_in(document)) == 1:
        [(name, entries)] = lists.items()
        notes = (*notes, passed_over(document, name, lists))
        document = entries
    return table_of(path.name, records_in(document, path.name), notes)


def lists_in(document: Any) -> dict[str, list[Any]]:
    """An object's lists of records, by their paths. One that is itself a record has none."""
    return dict(_lists(document, "")) if isinstance(document, dict) else {}


def _lists(branch: dict[str, Any], path: str) -> Iterator[tuple[str, list[Any]]]:
    asked = (branch[key] for key in best_for("question", branch))
    is_record = any(not _is_list_of_records(each) or "role" in each[0] for each in asked)
    if is_record or "messages" in branch or "question" in branch:
        return
    if lists := [(path + k, value) for k, value in branch.items() if _is_list_of_records(value)]:
        yield from lists
        return
    # Objects by their ids are the records themselves, whatever lists they hold.
    is_keyed = len(branch) > 1 and all(isinstance(value, dict) for value in branch.values())
    for key, value in branch.items():
        if isinstance(value, dict) and (not is_keyed or key in _WRAPPERS):
            yield from _lists(value, f"{path}{key}.")


def _is_list_of_records(value: Any) -> bool:
    if not (value and isinstance(value, list)):
        return False
    return isinstance(value[0], dict) or _is_list_of_records(value[0])


def passed_over(document: dict[str, Any], name: str, read: Collection[str]) -> str:
    others = [path for path in lists_in(document) if path not in read]
    tops = {path.partition(".")[0] for path in (*read, *others)}
    others += [key for key in document if key not in tops and key not in read]
    return f"Read the list {quoted(name)}" + (
        f", and passed over {listed(others)}." if others else "."
    )


def json_document(path: Path) -> tuple[Any, tuple[str, ...]]:
    lines, notes = read_lines(path)
    text = "".join(lines)
    try:
        document = parse_json(text, partly_used=True)
        # At the top, a key may be a case's id, or the name of the list.
        for value in document.values() if isinstance(document, dict) else ():
            if (key := repeated_key(value)) is not None:
                raise Refusal(appears_twice(key))
        return document, notes
    except Refusal as cause:
        hint = " If each line is an object, name the file .jsonl." * ("Extra data" in str(cause))
        raise Refusal(f"{path.name}: {cause}{hint}") from cause


def records_in(document: Any, source: str) -> list[Record]:
    """A list of objects, or objects by their ids."""
    problems = Problems(source)
    entries = _entries(document)
    for place, entry in entries:
        if not isinstance(entry, dict):
            problems.add(place, 'it must be a JSON object, such as {"question": "..."}.')
    problems.refuse_if_any()
    return [Record(*entry) for entry in entries]


def _entries(document: Any) -> list[tuple[str, Any]]:
    if _is_split(document):
        document = [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    elif isinstance(document, dict) and not {"messages", "question"}.isdisjoint(document):
        document = _by_row(document)
    elif isinstance(document, dict) and all(isinstance(value, dict) for value in document.values()):
        return [
            (f"record {quoted(key)}", value if best_for("case", value) else {"id": key} | value)
            for key, value in document.items()
        ]
    entries = document if isinstance(document, list) else [document]
    return [(f"record {number}", entry) for number, entry in enumerate(entries, 1)]


def _is_split(document: Any) -> bool:
    """As pandas and MLflow write a table: its headers, and then a list for each row."""
    match document:
        case {"columns": [*names], "data": [*rows]} if all(isinstance(n, str) for n in names):
            are_even = all(isinstance(row, list) and len(row) == len(names) for row in rows)
            return are_even and len({*names}) == len(names)
    return False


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
            if line.startswith("[") and not records and line[1:].lstrip()[:1] in ("", "{"):
                return records_in(json_document(path)[0], path.name), notes
            if line == "{" and not records:
                raise Refusal(
                    f"{path.name}, line {number}: this is one JSON document spread over many "
                    "lines. Give it the extension .json."
                )
            with problems.at(place := f"line {number}"):
                if not isinstance(record := parse_json(line, partly_used=True), dict):
                    raise Refusal('each line must be one JSON object, such as {"question": "..."}.')
                records.append(Record(place, record))
    problems.refuse_if_any()
    return records, notes
