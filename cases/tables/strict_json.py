"""Reads JSON within the limits. A Refusal from here holds only the cause."""

import json
from typing import Any

from annotate.errors import Refusal
from cases.tables import limits
from cases.tables.problems import quoted

_TOO_DEEP = f"it is nested too deeply; the limit is {limits.NESTING} levels."


def distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for key, value in pairs:
        if key in record:
            raise Refusal(f"the key {quoted(key)} appears twice. Rename or remove one.")
        record[key] = value
    return record


# Python writes NaN for a missing value.
_DECODER = json.JSONDecoder(
    object_pairs_hook=distinct_keys, parse_constant=lambda name: None if name == "NaN" else name
)


def parse_json(text: str) -> Any:
    try:
        value = _DECODER.decode(text)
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
