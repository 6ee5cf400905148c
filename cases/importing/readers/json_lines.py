"""JSON Lines: one object a line, whose keys are the columns."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing.headers import unnamed
from cases.importing.problems import Problems
from cases.importing.readers.sought import Sought
from cases.importing.readers.text import lines, read_text
from cases.importing.strict_json import distinct_keys, parse_json
from cases.importing.table import Cell, Row, Table, folded, tidy_name, tidy_text


def read_json_lines(path: Path, sought: Sought) -> Table:
    text, notes = read_text(path)
    if text[:100].strip().partition("\n")[0].strip() in ("[", "{"):
        raise Refusal(
            f"{path.name}, line 1: this is one JSON document spread over many lines. "
            "JSON Lines has one whole object on each line."
        )
    headers: dict[str, str] = {}

    @cache
    def header_for(key: str) -> str:
        return headers.setdefault(folded(key), tidy_name(key) or unnamed("0"))

    problems = Problems(path.name)
    rows = []
    for number, line in enumerate(lines(text), start=1):
        # Files that were joined end to end have a byte-order mark at each seam.
        if not (line := line.lstrip("\ufeff").strip()):
            continue
        try:
            record = distinct_keys(
                [(header_for(key), value) for key, value in _parse(line).items()]
            )
        except Refusal as cause:
            problems.add(f"line {number}", str(cause))
            continue
        cells = {header: cell for header, value in record.items() if (cell := _cell(value)) != ""}
        if cells:
            rows.append(Row(f"line {number}", cells))
    problems.refuse_if_any()
    return Table(path.name, tuple(headers.values()), rows, notes)


def _parse(line: str) -> dict[str, Any]:
    record = parse_json(line)
    if not isinstance(record, dict):
        raise Refusal('each line must be one JSON object, such as {"question": "..."}.')
    return record


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return tidy_text(value)
    if isinstance(value, dict | list):
        return value
    return "" if value is None else json.dumps(value).removesuffix(".0")
