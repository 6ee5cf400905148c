"""JSON that may have been saved as text, and where in it a fault lies."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from annotate.errors import Refusal
from cases.tables.strict_json import parse_json
from cases.tables.table import Cell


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
