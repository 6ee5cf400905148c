"""A resource as a clinician would write it down, in one form whoever wrote it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from cases.material.fhir.dates import EARLIEST, LATEST, Span, span_of
from cases.material.fhir.resources import Resource
from cases.tables.table import folded, tidy_name

_USUAL = {
    spelling: meaning
    for meaning, spellings in {
        "by mouth": "oral, orally, po, oral route, per os, via oral, vía oral, vo, 26643006",
        "intravenously": "iv, intravenous, intravenous route, intravenosa, ev, 47625008",
        "intramuscularly": "im, intramuscular, intramuscular route, 78421000",
        "subcutaneously": "sc, sq, subcut, subcutaneous, subcutaneous route, 34206005",
        "once": "single dose, one time, once only, x1, una vez, dosis única, uma vez, dose única",
        "once a day": "daily, once daily, qd, od, every day, every 24 hours",
        "twice a day": "bid, bd, twice daily, 2 times a day",
        "3 times a day": "tid, tds, three times daily, three times a day",
        "4 times a day": "qid, qds, four times daily, four times a day",
        **{f"every {hours} hours": f"q{hours}h" for hours in (4, 6, 8, 12)},
        **{unit: unit.casefold() for unit in ("mEq", "mmol", "mg", "g", "mL", "g/h", "mL/h")},
        "mmHg": "mm[hg], mmhg",
    }.items()
    for spelling in (*spellings.split(", "), meaning.casefold())
}
_PERIODS = {"s": "second", "min": "minute", "h": "hour", "d": "day", "wk": "week", "mo": "month"}
_DATES = ("occurrence", "effective", "performed", "onset", "recordedDate", "authoredOn", "issued")
# They say nothing that being in the record does not.
_PLAIN_STATES = ("final", "confirmed", "routine")


@dataclass(frozen=True)
class Item:
    """What is read of a resource: all that reviewers see of it, and all that a task can expect."""

    kind: str
    patient: str  # their id
    name: str
    codes: tuple[str, ...]  # folded, each alone and as "system|code"
    amount: float | None = None  # a dose or a value
    unit: str = ""
    said: str = ""  # the same in words, or a value that is no number
    route: str = ""
    rate: float | None = None
    rate_said: str = ""
    frequency: str = ""
    date: str = ""
    span: Span | None = None
    priority: str = ""
    states: tuple[str, ...] = ()
    note: str = ""
    is_new: bool = False  # written in this run

    @property
    def sentence(self) -> str:
        name = self.name or "Unnamed"
        name = name[0].upper() + name[1:] + ":" * bool(self.said and self.kind == "Observation")
        what = _joined(" ", (name, self.said, self.route, self.rate_said))
        return _joined(", ", (what, self.frequency, self.priority))


def usual(words: str) -> str:
    return _USUAL.get(folded(words).replace(".", ""), tidy_name(words))


def item_of(resource: Resource) -> Item:
    kind = resource["resourceType"]
    if kind == "Patient":
        return _patient(resource)
    concept = resource.get("medicationCodeableConcept") or resource.get("code", {})
    codings = [each for each in concept.get("coding", ()) if "code" in each]
    codes = [code for c in codings for code in (c["code"], f"{c.get('system', '')}|{c['code']}")]
    dosage, *later = resource.get("dosageInstruction") or [{}]
    dose = (dosage.get("doseAndRate") or [{}])[0]
    quantity = dose.get("doseQuantity") or resource.get("valueQuantity", {})
    date, span = _date(resource)
    notes = [*_instructions(dosage), *(f"Then {_dosage(each)}" for each in later)]
    notes += _details(resource)
    states = [_named(resource.get(name, {})) for name in ("clinicalStatus", "verificationStatus")]
    states += [resource.get("status", ""), "not to be done" * resource.get("doNotPerform", False)]
    return Item(
        kind,
        resource.get("subject", {}).get("reference", "").removeprefix("Patient/"),
        _named(concept, or_code=False)
        or resource.get("medicationReference", {}).get("display", ""),
        tuple(map(folded, codes)),
        quantity.get("value"),
        _unit(quantity),
        _value(dose, "dose") or _value(resource, "quantity") or _observed(resource),
        usual(_named(dosage.get("route", {}))),
        dose.get("rateQuantity", {}).get("value"),
        f"at {rate}" if (rate := _value(dose, "rate")) else "",
        _frequency(dosage or {"timing": resource.get("occurrenceTiming", {})}),
        date,
        span,
        "" if resource.get("priority") in (None, "routine") else "urgent",
        tuple(
            s.replace("-", " ").casefold() for s in states if s and folded(s) not in _PLAIN_STATES
        ),
        tidy_name(_joined("; ", notes)),
    )


def _details(resource: Resource) -> Iterator[str]:
    for name in ("bodySite", "orderDetail", "reasonCode"):
        given = resource.get(name, [])
        yield from map(_named, given if isinstance(given, list) else [given])
    yield resource.get("patientInstruction", "")
    yield from (each["text"] for each in resource.get("note", ()))


def _patient(resource: Resource) -> Item:
    name = (resource.get("name") or [{}])[0]
    written = _joined(" ", (*map(str, name.get("given", ())), name.get("family", "")))
    given = resource.get("identifier", ())
    own = [each for each in given if "MR" in (c.get("code") for c in _types(each))]
    numbers = [*(each["value"] for each in (*own, *given) if "value" in each), resource["id"]]
    born, died = resource.get("birthDate", ""), _value(resource, "deceased")
    return Item(
        "Patient",
        resource["id"],
        tidy_name(written or name.get("text", "")) or f"Patient {numbers[0]}",
        tuple(map(folded, numbers)),
        said=numbers[0],
        date=born,
        span=span_of(born),
        states=(resource.get("gender", ""), f"died: {died}" * (died not in ("", "no"))),
    )


def _types(identifier: dict[str, Any]) -> list[dict[str, Any]]:
    return list(identifier.get("type", {}).get("coding", ()))


def line_of(item: Item, patient: str) -> str:
    """In a search's results. `patient` is empty where it goes without saying."""
    if item.kind == "Patient":
        born = item.date and f"born {item.date}"
        return _joined(", ", (item.name, *item.states, born, f"record number {item.said}"))
    when = _joined(", ", (patient, item.date, *item.states))
    return _joined(". ", (item.sentence + f" ({when})" * bool(when), item.note))


def _joined(between: str, pieces: Iterable[str]) -> str:
    return between.join(filter(None, pieces))


def _named(concept: dict[str, Any], *, or_code: bool = True) -> str:
    codings = concept.get("coding", ())
    names = [concept.get("text"), *(each.get("display") for each in codings)]
    names += [each.get("code") for each in codings] * or_code
    return tidy_name(next(filter(None, names), ""))


def _number(value: float) -> str:
    return f"{Decimal(str(value)).normalize():f}"


def _unit(quantity: dict[str, Any]) -> str:
    return usual(quantity.get("unit") or quantity.get("code", ""))


def _quantity(given: dict[str, Any]) -> str:
    if "value" not in given:
        return ""
    return _joined(" ", (given.get("comparator", "") + _number(given["value"]), _unit(given)))


def _value(holder: dict[str, Any], element: str) -> str:
    """Of an element that has a choice of types, such as valueQuantity and valueString."""
    for name, given in holder.items():
        if not name.startswith(element):
            continue
        match name.removeprefix(element):
            case "Quantity" | "Duration":
                return _quantity(given)
            case "CodeableConcept":
                return _named(given)
            case "Range":
                return " to ".join(_quantity(given.get(end, {})) or "?" for end in ("low", "high"))
            case "Ratio":
                return " per ".join(
                    _quantity(given.get(s, {})) for s in ("numerator", "denominator")
                )
            case "Boolean":
                return "yes" if given else "no"
            case "String" | "Integer" | "Time" | "DateTime":
                return tidy_name(str(given))
    return ""


def _observed(resource: Resource) -> str:
    parts = [(_named(c["code"]), _value(c, "value")) for c in resource.get("component", ())]
    names = [name.casefold() for name, _ in parts]
    if len(parts) == 2 and "diastolic" in names[0] + names[1] and "systolic" in names[0] + names[1]:
        upper, lower = parts if "systolic" in names[0] else parts[::-1]
        return f"{upper[1].split(' ')[0]}/{lower[1]}"
    said = _joined("; ", (_value(resource, "value"), *(_joined(" ", part) for part in parts)))
    return " ".join(map(usual, said.split(" "))) if "mm[Hg]" in said else said


def _frequency(dosage: dict[str, Any]) -> str:
    timing = dosage.get("timing", {})
    repeat, said = timing.get("repeat", {}), _named(timing.get("code", {}))
    times, period = repeat.get("frequency", 1), repeat.get("period")
    unit = _PERIODS.get(repeat.get("periodUnit"), "year")
    if repeat.get("count") == 1:
        said = "once"
    elif period == 1 and unit != "hour":
        said = f"{'once' if times == 1 else f'{times} times'} a {unit}"
    elif period:
        every = f"every {unit}" if period == 1 else f"every {_number(period)} {unit}s"
        said = f"{times} times " * (times != 1) + every
    doses = f"for {repeat['count']} doses" if repeat.get("count", 1) > 1 else ""
    lasting = f"for {bounds}" if (bounds := _value(repeat, "bounds")) else ""
    need = _value(dosage, "asNeeded")
    needed = {"": "", "no": "", "yes": "as needed"}.get(need, f"as needed for {need}")
    return _joined(" ", (usual(said), doses, lasting, needed))


def _instructions(dosage: dict[str, Any]) -> Iterator[str]:
    """Its free text repeats the rest, unless some of that is missing."""
    if not (dosage.get("doseAndRate") and dosage.get("route") and _frequency(dosage)):
        yield dosage.get("text", "")
    yield dosage.get("patientInstruction", "")
    yield from map(_named, dosage.get("additionalInstruction", ()))


def _dosage(dosage: dict[str, Any]) -> str:
    item = item_of({"resourceType": "MedicationRequest", "dosageInstruction": [dosage]})
    return _joined(" ", (item.said, item.route, item.rate_said, item.frequency, item.note))


def _date(resource: Resource) -> tuple[str, Span | None]:
    for name in (
        element + form for element in _DATES for form in ("DateTime", "Instant", "Period", "")
    ):
        if not (given := resource.get(name)):
            continue
        if isinstance(given, str):
            return shown_date(given), span_of(given)
        start, end = (span_of(given.get(side, "")) for side in ("start", "end"))
        said = _joined(" to ", (shown_date(given.get(side, "")) for side in ("start", "end")))
        zoned = any(side and side.has_zone for side in (start, end))
        return said, Span(start.start if start else EARLIEST, end.end if end else LATEST, zoned)
    return "", None


def shown_date(given: str) -> str:
    return given[:16].replace("T", " ")
