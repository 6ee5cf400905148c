"""A clinician's plain fields as the arguments that a model would give."""

import re
from collections.abc import Mapping
from typing import Any

from annotate.errors import Refusal
from cases.material.fhir.dates import span_of
from reviews.encounters.record.searching import BAD_DATE
from reviews.forms.wording import N_

_NO_AMOUNT = N_("Write a dose or a rate as a number and its unit, such as 2.5 mg.")
# "1,000" may be one or a thousand, so it is no amount.
_AMOUNT = re.compile(r"(-?\d{1,9}(?:\.\d+|,(?!\d{3}(?!\d))\d+)?)\s*((?:[^\W\d]|[%°/](?!\d)).*)?")

Fields = Mapping[str, str]


def search_from(fields: Fields) -> dict[str, Any]:
    dates = [p + day for p, name in (("ge", "from"), ("le", "until")) if (day := fields.get(name))]
    given = {name: fields.get(name, "") for name in ("resource_type", "patient", "code")}
    return given | {"date": dates}


def write_from(fields: Fields) -> dict[str, Any]:
    def text(name: str) -> str:
        return fields.get(name, "").strip()

    kind, concept = (
        text("resource_type"),
        {"text": text("name"), "coding": [{"code": text("code")}]},
    )
    resource: dict[str, Any] = {"resourceType": kind, "note": [{"text": text("note")}]}
    if kind == "Observation":
        measured = _quantity(text("value"))
        resource |= {"valueQuantity": measured} if measured else {"valueString": text("value")}
        resource |= {"status": "final", "code": concept, "effectiveDateTime": _date(text("date"))}
    else:
        resource |= {"status": "active", "intent": "order", "priority": text("priority")}
    if kind == "ServiceRequest":
        resource |= {"code": concept, "occurrenceDateTime": _date(text("date"))}
    elif kind == "MedicationRequest":
        amounts = {f"{name}Quantity": _amount(text(name)) for name in ("dose", "rate")}
        dosage = {"route": {"text": text("route")}, "timing": {"code": {"text": text("frequency")}}}
        resource["dosageInstruction"] = [dosage | {"doseAndRate": [amounts]}]
        resource["medicationCodeableConcept"] = concept
    element = "medicationCodeableConcept" if kind == "MedicationRequest" else "code"
    needed = {"subject": {"reference": f"Patient/{text('patient')}"}, element: {"text": ""}}
    return {"resource": needed | _filled(resource)}


def _quantity(said: str) -> dict[str, Any] | None:
    found = _AMOUNT.fullmatch(said)
    return {"value": float(found[1].replace(",", ".")), "unit": found[2]} if found else None


def _amount(said: str) -> dict[str, Any] | None:
    if said and not ((quantity := _quantity(said)) and quantity["unit"]):
        raise Refusal(_NO_AMOUNT)
    return _quantity(said)


def _date(said: str) -> str:
    """FHIR wants a time to have its seconds and a zone."""
    if said and not span_of(said):
        raise Refusal(BAD_DATE)
    span = span_of(said)
    return span.start.isoformat() if span and ":" in said else said


def _filled(value: Any) -> Any:
    """FHIR has no empty elements."""
    if isinstance(value, dict):
        inner = ((key, _filled(each)) for key, each in value.items())
        return {key: each for key, each in inner if each or each == 0}
    return [*filter(None, map(_filled, value))] if isinstance(value, list) else value
