"""A result or a fact, with the status that says how far it can be relied on."""

import re
from typing import Any, Literal, get_args

from annotate.errors import Refusal
from cases.importing.structured.house_form import is_empty, readable
from cases.material.parts import Part, Status
from cases.tables.cells import is_placeholder
from cases.tables.problems import quoted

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
