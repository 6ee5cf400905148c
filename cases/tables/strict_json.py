"""Reads JSON within the limits. A Refusal from here holds only the cause."""

import json
from typing import Any

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.cells import appears_twice, repeated

# These decide whether a turn is read at all, so a doubt about one would lose it unseen.
_STEERING = ("role", "from", "speaker", "error", "finish_reason", "stop_reason")
_TOO_DEEP = f"it is nested too deeply; the limit is {limits.NESTING} levels."


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise Refusal(appears_twice(key))
        record[key] = value
    return record


def marking_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A key with two values gets neither, and refuses the file only if it is used."""
    if len(record := dict(pairs)) < len(pairs):
        for key in {key: None for key, value in pairs if record[key] != value}:
            if key in _STEERING or (key == "type" and "text" in record):
                raise Refusal(appears_twice(key))
            record[key] = repeated(key)
    return record


def _constant(name: str) -> str | None:
    """Python writes NaN for a missing value."""
    return None if name == "NaN" else name


_STRICT = json.JSONDecoder(object_pairs_hook=_distinct_keys, parse_constant=_constant)
_MARKING = json.JSONDecoder(object_pairs_hook=marking_repeats, parse_constant=_constant)


def parse_json(text: str, *, partly_used: bool = False) -> Any:
    try:
        value = (_MARKING if partly_used else _STRICT).decode(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise Refusal(
            f"it is not valid JSON ({cause} at {line}character {error.colno})."
        ) from error
    except ValueError as error:
        raise Refusal("it holds a number too long to read. Put it in quotes.") from error
    except RecursionError as error:
        raise Refusal(_TOO_DEEP) from error
    if isinstance(value, dict | list):
        _check_nesting(value)
    return value


def _check_nesting(value: dict[str, Any] | list[Any]) -> None:
    level: list[Any] = [value]
    for _ in range(limits.NESTING):
        children = (c for n in level for c in (n.values() if isinstance(n, dict) else n))
        level = [child for child in children if isinstance(child, dict | list)]
        if not level:
            return
    raise Refusal(_TOO_DEEP)
