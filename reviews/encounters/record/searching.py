"""A search by patient, code and date. A Refusal from here is the reply to a malformed one."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import Any

from annotate.errors import Refusal
from cases.material.fhir.dates import EARLIEST, Span, span_of
from cases.material.fhir.resources import SEARCHED
from cases.tables.table import folded, tidy_name
from reviews.encounters.record.record import Record, is_called
from reviews.encounters.record.wording import Item, line_of
from reviews.forms.wording import N_

MOST_FOUND = 50
NOTHING_FOUND = N_("Nothing was found.")
BAD_DATE = N_("Write a date as 2024-03-31, or with a time as 2024-03-31 08:00.")
_TOO_LONG = N_("Search with 200 characters or fewer.")
_LONGEST = 200
_PARAMETERS = ("resource_type", "patient", "code", "date")
KINDS = {
    "Observation": N_("Observations"),
    "Condition": N_("Conditions"),
    "MedicationRequest": N_("Medication orders"),
    "ServiceRequest": N_("Orders of tests and referrals"),
    "Procedure": N_("Procedures"),
    "Patient": N_("Patients"),
}
# As FHIR defines them, of the resource's span and the one that was asked for.
_PREFIXES: dict[str, Callable[[Span, Span], bool]] = {
    "eq": lambda own, asked: asked.start <= own.start and own.end <= asked.end,
    "ne": lambda own, asked: not _PREFIXES["eq"](own, asked),
    "gt": lambda own, asked: own.end > asked.end,
    "lt": lambda own, asked: own.start < asked.start,
    "ge": lambda own, asked: own.end > asked.end or _PREFIXES["eq"](own, asked),
    "le": lambda own, asked: own.start < asked.start or _PREFIXES["eq"](own, asked),
    "sa": lambda own, asked: own.start >= asked.end,
    "eb": lambda own, asked: own.end <= asked.start,
}
_FROM, _UNTIL = ("eq", "ge", "gt", "sa"), ("eq", "le", "lt", "eb")
_Bound = tuple[str, Span]


def search(record: Record, given: Mapping[str, Any]) -> tuple[str, str]:
    """What was asked, and what was found, both in words."""
    kind, patient, code, bounds = _read(given)
    patients = {each.patient for each in record.patients_called(patient)}
    items = [item for item in record.items if item.kind == kind]
    named = []
    if asked := [*filter(None, map(tidy_name, code.split(",")))]:
        # A comma means "or" between codes, but a name may hold one too.
        whole = [item for item in items if folded(item.name) == folded(code)]
        each = [whole] if whole else [_coded(items, one) for one in asked]
        named = [_name(found, one) for found, one in zip(each, asked, strict=False)]
        chosen = {id(item) for found in each for item in found}
        items = [item for item in items if id(item) in chosen]
    items = [i for i in items if i.patient in patients and all(_meets(i, b) for b in bounds)]
    who = record.in_full(*patients) if len(patients) == 1 else tidy_name(patient).title()
    terms = ", ".join(filter(None, (who * bool(patient), " or ".join(named), _period(bounds))))
    return KINDS[kind] + f": {terms}" * bool(terms), _listing(record, items, len(patients) > 1)


def _read(given: Mapping[str, Any]) -> tuple[str, str, str, list[_Bound]]:
    kind, patient, code, dates = (given.get(name) or "" for name in _PARAMETERS)
    dates = dates if isinstance(dates, list) else [dates]
    if kind not in SEARCHED:
        raise Refusal(f'"resource_type" must be one of: {", ".join(SEARCHED)}.')
    texts = (patient, code, *dates)
    if given.keys() - set(_PARAMETERS) or not all(isinstance(text, str) for text in texts):
        raise Refusal(f"A search takes only these, as text: {', '.join(_PARAMETERS)}.")
    if sum(map(len, texts)) > _LONGEST:
        raise Refusal(_TOO_LONG)
    pieces = (piece.strip() for text in dates for piece in re.split("[,&]", text))
    return (
        kind,
        patient.strip().removeprefix("Patient/"),
        code,
        [_bound(piece) for piece in pieces if piece],
    )


def _bound(said: str) -> _Bound:
    prefix = said[:2] if said[:2].isalpha() else ""
    if not (span := span_of(said.removeprefix(prefix))) or not 1 < span.start.year < 9999:
        raise Refusal(BAD_DATE)
    if prefix and prefix not in _PREFIXES:
        raise Refusal(f"A date’s prefix must be one of: {', '.join(_PREFIXES)}.")
    return prefix or "eq", span


def _coded(items: Sequence[Item], code: str) -> list[Item]:
    exact = [item for item in items if folded(code) in item.codes]
    return exact or [item for item in items if is_called(item, code)]


def _name(found: Sequence[Item], asked: str) -> str:
    """As the record has it, since a model gives a code where a person gives a name."""
    names = sorted({item.name for item in found} - {""})
    return " or ".join(names) if 0 < len(names) <= 3 else asked.rpartition("|")[2].capitalize()


def _meets(item: Item, bound: _Bound) -> bool:
    prefix, asked = bound
    if not (own := item.span):
        return item.is_new  # It was written now, and the record has no clock.
    if not (own.has_zone and asked.has_zone):
        own, asked = own.on_its_own_clock(), asked.on_its_own_clock()
    return _PREFIXES[prefix](own, asked)


def _period(bounds: Sequence[_Bound]) -> str:
    """In whole days, so that its precision and its prefixes tell nothing."""
    moment = timedelta(seconds=1)
    firsts = [s.end if p in ("gt", "sa") else s.start for p, s in bounds if p in _FROM]
    ends = [s.start if p in ("lt", "eb") else s.end for p, s in bounds if p in _UNTIL]
    first = f"{max(firsts).date()}" if firsts else ""
    last = f"{(min(ends) - moment).date()}" if ends else ""
    said = [f"from {first}"] * bool(first) + [f"until {last}"] * bool(last)
    said = [f"on {first}"] if first and first == last else said
    return " ".join(said + [f"but not {s.start.date()}" for p, s in bounds if p == "ne"])


def _listing(record: Record, items: Sequence[Item], is_of_several: bool) -> str:
    """The newest first, after what this run wrote."""
    dated = sorted(items, key=lambda i: (i.is_new, i.span.start if i.span else EARLIEST))[::-1]
    lines = [line_of(i, record.name_of(i.patient) * is_of_several) for i in dated[:MOST_FOUND]]
    listing = "\n".join(f"- {line}" for line in lines)
    if (rest := len(items) - MOST_FOUND) > 0:
        return f"{listing}\n\n{rest:,} older ones are not shown."
    return listing or NOTHING_FOUND
