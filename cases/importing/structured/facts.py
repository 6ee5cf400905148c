"""A case's facts and a test's results, each with a status that says how far it is reliable."""

import re
from collections.abc import Iterator
from typing import Any, Literal, get_args

from annotate.errors import Refusal
from cases.importing.structured.json_cells import decoded, is_empty, readable, readable_name, within
from cases.material.parts import Part, Status, running_text
from cases.tables import limits
from cases.tables.cells import as_text, is_placeholder
from cases.tables.problems import quoted
from cases.tables.table import Cell

_SHAPES = 'give JSON such as {"Troponin": "3 ng/L"} or [{"name": "Troponin", "value": "3 ng/L"}].'
_STATUSES: dict[str, Status] = {status: status for status in get_args(Status) if status}


def known_status(given: Any) -> Status:
    """Empty unless it is one of ours."""
    spelling = re.sub(r"[\s-]+", "_", given.strip().casefold()) if isinstance(given, str) else ""
    return _STATUSES.get(spelling, "")


def read_status(given: Any) -> Status:
    if not (is_empty(given) or known_status(given)):
        raise Refusal(
            f"the status {quoted(str(given))} is not recognised. "
            f"Use one of: {', '.join(_STATUSES)}."
        )
    return known_status(given)


def finding(kind: Literal["result", "fact"], label: str, value: Any, status: Status) -> Part:
    is_measurement = isinstance(value, dict) and "value" in value
    unknown = _is_unknown(value["value"] if is_measurement else value)
    text = readable(_measurement(value) if is_measurement else value)
    return Part(kind, text, label, status or ("unobtainable" if unknown else "observed"))


def finding_with_status(
    kind: Literal["result", "fact"], label: str, record: dict[str, Any]
) -> Part:
    """From an object that holds its own "status" and "value", and perhaps a unit or a remark."""
    rest = {key: item for key, item in record.items() if key != "status"}
    return finding(kind, label, rest, read_status(record.get("status")))


def _is_unknown(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_unknown, value.values() if isinstance(value, dict) else value))
    text = readable(value)
    # A dash may be a negative result, so it is not taken for a gap.
    return not text or (is_placeholder(text) and text not in "-–—")


def _measurement(record: dict[str, Any]) -> Any:
    """A value with its unit reads as one, and a unit alone is no value."""
    value = record["value"]
    rest = {key: item for key, item in record.items() if key != "value" and item is not None}
    if isinstance(rest.get("unit"), str) and not isinstance(value, dict | list):
        unit = rest.pop("unit")
        value = value if _is_unknown(value) else f"{readable(value)} {unit}"
    return {"value": value, **rest} if rest else value


def read_facts(cell: Cell) -> tuple[Part, ...]:
    """From an object of names and values, or a list of named values."""
    with within("the facts"):
        if isinstance(cell, str) and not cell.startswith(("{", "[")):
            raise Refusal(_SHAPES)
        given = decoded(cell)
        if isinstance(given, dict) and _is_named_value(given):
            given = [given]
        elif isinstance(given, dict) and known_status(given.get("status")):
            raise Refusal('give each fact its own status: {"ECG": {"status": "not_performed"}}.')
        facts = tuple(_listed(given, "") if isinstance(given, list) else _nested(given, ""))
        as_text(running_text(facts), "text")
        return facts


def _is_named_value(entry: Any) -> bool:
    return isinstance(entry, dict) and "name" in entry and bool(entry.keys() & {"value", "status"})


def _listed(entries: list[Any], heading: str) -> Iterator[Part]:
    for number, entry in enumerate(entries, 1):
        if not _is_named_value(entry) or not isinstance(entry["name"], str):
            raise Refusal(f"entry {number} needs a name, and a value or a status; {_SHAPES}")
        label = _label(heading, entry["name"])
        with within(quoted(label)):
            yield finding_with_status(
                "fact", label, {k: v for k, v in entry.items() if k != "name"}
            )


def _nested(record: dict[str, Any], heading: str) -> Iterator[Part]:
    for name, value in record.items():
        label = _label(heading, name)
        if isinstance(value, dict) and value and not _is_one_fact(value):
            yield from _nested(value, label)
        elif isinstance(value, list) and any(map(_is_listed_fact, value)):
            yield from _listed(value, label)
        else:
            with within(quoted(label)):
                if isinstance(value, dict):
                    yield finding_with_status("fact", label, value)
                else:
                    yield finding("fact", label, value, "")


def _is_one_fact(record: dict[str, Any]) -> bool:
    """Not {"status": "former", "pack years": 20}, whose status is a fact of its own."""
    return (
        "value" in record or list(record) == ["status"] or bool(known_status(record.get("status")))
    )


def _is_listed_fact(entry: Any) -> bool:
    return _is_named_value(entry) and _is_one_fact(entry)


def _label(heading: str, name: str) -> str:
    if not (name := readable_name(name)):
        raise Refusal("a fact has no name.")
    return as_text(f"{heading} / {name}" if heading else name, "name", limits.LABEL_CHARACTERS)
