"""Whether a task's final answer and its writes are those that were expected."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from cases.material.accents import unaccented
from cases.material.fhir.dates import span_of
from reviews.encounters.record.record import Record, is_called
from reviews.encounters.record.wording import Item, shown_date, usual

_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?|\d\d?:\d\d(?::\d\d)?|\d+/\d+/\d+")
# Not the digits of "HbA1c", "B12", "m2" or "10^9".
_NUMBER = re.compile(r"(?<![\w.^])-?(?:(\d{1,3}(?:,\d{3})+(?:\.\d+)?)(?!\d)|\d*[.,]?\d+)(?![\d^])")
_ROUNDING = 1e-9


def as_expected(
    expected: Mapping[str, Any], answer: str, writes: Sequence[Item], record: Record
) -> dict[str, bool]:
    """For "value" and "write", where the task states them. Without an answer, neither is met."""
    found = {}
    if expected.get("value"):
        found["value"] = _gives(answer, expected["value"], expected.get("tolerance", 0))
    if "write" in expected:
        found["write"] = bool(answer) and _pair_off(expected["write"], writes, record)
    return found


def _gives(answer: str, values: Sequence[float | str], tolerance: float) -> bool:
    """The numbers must be its first, so that to offer several gains nothing."""
    texts = [value for value in values if isinstance(value, str)]
    numbers = [value for value in values if not isinstance(value, str)]
    plain = _DATE_OR_TIME.sub(" ", answer.replace("−", "-"))
    plain = plain.replace(",", " ") if plain.lstrip().startswith("[") else plain
    given = [float(m[0].replace(",", "" if m[1] else ".")) for m in _NUMBER.finditer(plain)]
    close = [abs(a - b) <= tolerance + _ROUNDING for a, b in zip(numbers, given, strict=False)]
    return sum(close) == len(numbers) and all(_says(answer, text) for text in texts)


def _says(answer: str, text: str) -> bool:
    if "T" in text and span_of(text):  # The record shows a moment to the minute.
        return shown_date(text) in re.sub(r"(?<=\d)(?:T| at )(?=\d)", " ", answer)
    words, said = _words(text), _words(answer)
    if words in (" yes ", " no "):
        return said.startswith(words)
    return words in said and not re.search(f" (?:no|not){re.escape(words)}", said)


def _words(text: str) -> str:
    found = re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", unaccented(text).casefold())
    return f" {' '.join(found)} "


def _pair_off(wanted: Sequence[Mapping[str, Any]], writes: Sequence[Item], record: Record) -> bool:
    """Each has its own write, in any order, and there is no other."""
    if len(wanted) != len(writes) or not wanted:
        return not (wanted or writes)
    return any(
        _meets(write, wanted[0], record)
        and _pair_off(wanted[1:], [*writes[:at], *writes[at + 1 :]], record)
        for at, write in enumerate(writes)
    )


def _meets(write: Item, wanted: Mapping[str, Any], record: Record) -> bool:
    fields = ((name, either) for name, either in wanted.items() if name != "resourceType")
    return write.kind == wanted["resourceType"] and all(
        any(_has(write, name, value, record) for value in either) for name, either in fields
    )


def _has(write: Item, name: str, value: float | str, record: Record) -> bool:
    if not isinstance(value, str):
        own = write.rate if name == "rate" else write.amount
        return own is not None and abs(own - value) <= _ROUNDING
    match name:
        case "patient":
            return [each.patient for each in record.patients_called(value)] == [write.patient]
        case "code":
            return is_called(write, value)
        case "date":
            return write.date.startswith(shown_date(value))
        case "dose" | "value":
            return _words(write.said).startswith(_words(value.replace("mm[Hg]", "mmHg")))
        case "rate":
            return _words(write.rate_said) == _words(f"at {value}")
        case "note":
            return _words(value) in _words(write.note)
        case "priority":
            return bool(write.priority) == (value.casefold() != "routine")
    return _words(getattr(write, name)) == _words(usual(value))
