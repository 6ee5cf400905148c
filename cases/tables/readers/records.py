"""JSON objects as the rows of a table, whose keys are the columns."""

import json
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from annotate.errors import Refusal
from cases.tables.headers import unnamed
from cases.tables.problems import Problems
from cases.tables.strict_json import distinct_keys
from cases.tables.table import Cell, FileTable, Row, folded, tidy_name, tidy_text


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
        try:
            record = distinct_keys([(header_for(key), value) for key, value in values.items()])
        except Refusal as cause:
            problems.add(place, str(cause))
            continue
        cells = {header: cell for header, value in record.items() if (cell := _cell(value)) != ""}
        if cells:
            rows.append(Row(place, cells))
    problems.refuse_if_any()
    return FileTable(source, tuple(headers.values()), rows, tuple(notes))


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return tidy_text(value)
    if isinstance(value, dict | list):
        return value
    return "" if value is None else json.dumps(value).removesuffix(".0")
