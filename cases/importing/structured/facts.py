"""A case's facts, from an object of names and values or a list of named values."""

from collections.abc import Iterator
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.findings import finding, finding_with_status, known_status
from cases.importing.structured.house_form import readable_name
from cases.importing.structured.json_cells import decoded, within
from cases.material.parts import Part, running_text
from cases.tables import limits
from cases.tables.cells import as_text
from cases.tables.problems import quoted
from cases.tables.table import Cell

_SHAPES = 'give JSON such as {"Troponin": "3 ng/L"} or [{"name": "Troponin", "value": "3 ng/L"}].'


def read_facts(cell: Cell) -> tuple[Part, ...]:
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
