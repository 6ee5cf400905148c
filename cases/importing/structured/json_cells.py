"""JSON in a cell: decoding it, and writing it as Markdown in one form whoever wrote it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from annotate.errors import Refusal
from cases.tables.cells import as_text
from cases.tables.strict_json import parse_json
from cases.tables.table import Cell, tidy_name, tidy_text


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except Refusal as cause:
        raise Refusal(f"{place}: {cause}") from cause


def decoded(cell: Cell) -> Any:
    return parse_json(cell) if isinstance(cell, str) else cell


def decoded_if_json(value: Any) -> Any:
    """Some vendors pass a tool's arguments and results as JSON, and others as JSON in a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        with suppress(Refusal):
            return parse_json(value)
    return value


def first_of(record: dict[str, Any], *keys: str) -> Any:
    return next((record[key] for key in keys if record.get(key) is not None), None)


def is_empty(value: Any) -> bool:
    """Zero and false are findings."""
    return value in (None, [], {}) or (isinstance(value, str) and not value.strip())


def readable_name(key: str) -> str:
    return tidy_name(key.replace("_", " "))


def readable(value: Any) -> str:
    if is_empty(value):
        return ""
    text = "\n".join(_lines(value, "")) if isinstance(value, dict | list) else _scalar(value)
    return as_text(text, "text")


def in_house_order(arguments: Any) -> Any:
    """Without the habits of a vendor: its order of keys, nulls for unused options, 5.0 for 5."""
    if isinstance(arguments, dict):
        keys = sorted(arguments, key=str.casefold)
        return {key: in_house_order(arguments[key]) for key in keys if arguments[key] is not None}
    if isinstance(arguments, list):
        return [in_house_order(item) for item in arguments]
    return int(arguments) if isinstance(arguments, float) and arguments.is_integer() else arguments


def _scalar(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return tidy_text(str(value))


def _lines(value: dict[str, Any] | list[Any], indent: str) -> Iterator[str]:
    if isinstance(value, dict):
        entries = [(f"{readable_name(key)}: ", item) for key, item in value.items()]
    else:
        entries = [
            (f"Item {number}: " if isinstance(item, dict | list) else "", item)
            for number, item in enumerate(value, 1)
        ]
    for name, item in entries:
        if is_empty(item):
            # A blank after a name would read as "nothing found".
            yield f"{indent}- {name}{'(empty list)' if item == [] else '(no value given)'}"
        elif isinstance(item, dict | list):
            yield f"{indent}- {name}".rstrip()
            yield from _lines(item, f"{indent}  ")
        else:
            yield f"{indent}- {name}" + _scalar(item).replace("\n", f"\n{indent}  ")
