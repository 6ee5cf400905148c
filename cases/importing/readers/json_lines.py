"""JSON Lines: one object a line, whose keys are the columns."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from annotate.errors import Refusal
from cases.importing import limits
from cases.importing.headers import unnamed
from cases.importing.problems import Problems, quoted
from cases.importing.readers.sought import Sought
from cases.importing.readers.text import lines, read_text
from cases.importing.table import Cell, Row, Table, folded, tidy_name, tidy_text

_TOO_DEEP = f"it is nested too deeply; the limit is {limits.NESTING} levels."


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
            record = _distinct([(header_for(key), value) for key, value in _parse(line).items()])
        except Refusal as cause:
            problems.add(f"line {number}", str(cause))
            continue
        cells = {header: cell for header, value in record.items() if (cell := _cell(value)) != ""}
        if cells:
            rows.append(Row(f"line {number}", cells))
    problems.refuse_if_any()
    return Table(path.name, tuple(headers.values()), rows, notes)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise Refusal(f"the key {quoted(key)} appears twice. Rename or remove one.")
        record[key] = value
    return record


# Python writes NaN for a missing value.
_DECODER = json.JSONDecoder(
    object_pairs_hook=_distinct, parse_constant=lambda name: None if name == "NaN" else name
)


def _parse(line: str) -> dict[str, Any]:
    try:
        record = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        raise Refusal(f"it is not valid JSON ({cause} at character {error.colno}).") from error
    except ValueError as error:
        raise Refusal("it holds a number too long to read. Put it in quotes.") from error
    except RecursionError as error:
        raise Refusal(_TOO_DEEP) from error
    if not isinstance(record, dict):
        raise Refusal('each line must be one JSON object, such as {"question": "..."}.')
    _check_nesting(record)
    return record


def _check_nesting(record: dict[str, Any]) -> None:
    level: list[Any] = [record]
    for _ in range(limits.NESTING):
        children = (c for n in level for c in (n.values() if isinstance(n, dict) else n))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return
    raise Refusal(_TOO_DEEP)


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        return tidy_text(value)
    if isinstance(value, dict | list):
        return value
    return "" if value is None else json.dumps(value).removesuffix(".0")
