"""A task's FHIR bundle, and what is expected of whoever does the task."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.json_cells import decoded, within
from cases.material.fhir.resources import SEARCHED, WRITE_FIELDS, WRITTEN, Resource, validate
from cases.tables import limits
from cases.tables.cells import as_text, unstorable_in_json
from cases.tables.problems import quoted
from cases.tables.table import Cell, folded

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:[.,]\d+)?")
_GROUPED = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_NO_WRITE = ("none", "no write", "no order", "nothing")


def is_bundle(given: Any) -> bool:
    return isinstance(given, dict) and given.get("resourceType") == "Bundle"


def read_bundle(given: Any) -> tuple[Resource, ...]:
    """The resources that can be searched, each with its patient and its medicine filled in."""
    entries = given.get("entry") if is_bundle(given) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Refusal('give a FHIR bundle: {"resourceType": "Bundle", "entry": [...]}.')
    kept: list[tuple[int, Resource]] = []
    known: dict[str, Resource] = {}  # by each way to refer to it
    for number, entry in enumerate(entries, 1):
        resource = entry.get("resource", {})
        with within(f"entry {number}"):
            if not (isinstance(resource, dict) and "resourceType" in resource):
                raise Refusal("it holds no resource.")
            if resource["resourceType"] in (*SEARCHED, "Medication"):
                validate(resource)
                own = {"id": f"entry-{number}"} | resource
                own.pop("text", None)  # the same again, as HTML
                known[str(entry.get("fullUrl"))] = known[f"{own['resourceType']}/{own['id']}"] = own
                kept += [(number, own)] * (own["resourceType"] in SEARCHED)
    record = tuple(_linked(kept, known))
    if not record:
        raise Refusal("the bundle has no Patient.")
    text = as_text(json.dumps(record, ensure_ascii=False), "bundle", limits.RECORD_CHARACTERS)
    if character := unstorable_in_json(text):
        raise Refusal(f"the bundle contains {character}, which cannot be stored. Remove it.")
    return record


def _linked(kept: list[tuple[int, Resource]], known: dict[str, Resource]) -> Iterator[Resource]:
    def target(resource: Resource, element: str) -> Resource:
        if not (address := resource.get(element, {}).get("reference")):
            return {}
        inside = (each for each in resource.get("contained", ()) if address == f"#{each.get('id')}")
        relative = "/".join(address.split("/_history/")[0].split("/")[-2:])
        return next(inside, None) or known.get(address) or known.get(relative) or {}

    patients = [each for _, each in kept if each["resourceType"] == "Patient"]
    for number, resource in kept:
        if resource["resourceType"] != "Patient":
            is_obvious = len(patients) == 1 and "reference" not in resource.get("subject", {})
            patient = patients[0] if is_obvious else target(resource, "subject")
            if patient not in patients:
                raise Refusal(f"entry {number}: its subject is no Patient in the bundle.")
            resource["subject"] = {"reference": f"Patient/{patient['id']}"}
            if medicine := target(resource, "medicationReference").get("code"):
                del resource["medicationReference"]
                resource["medicationCodeableConcept"] = medicine
        yield resource


def read_values(cell: Cell) -> list[float | str]:
    given = decoded(cell) if isinstance(cell, str) and cell.startswith("[") else cell
    return [_value(each) for each in (given if isinstance(given, list) else [given])]


def read_tolerance(cell: Cell) -> float:
    if isinstance(tolerance := _value(cell), str) or tolerance < 0:
        raise Refusal("the tolerance must be a number, 0 or more, in the value’s own unit.")
    return tolerance


def _value(given: Any) -> float | str:
    if isinstance(given, dict | list) or given in (None, ""):
        raise Refusal("an expected value is a number, a text, or a list of these.")
    if isinstance(given, bool):
        return "yes" if given else "no"
    text = as_text(str(given), "expected value", limits.LABEL_CHARACTERS).strip()
    if _GROUPED.fullmatch(text):
        raise Refusal(f"{quoted(text)} can be read as two numbers. Write it without the comma.")
    is_number = isinstance(given, float) or _NUMBER.fullmatch(text)
    return float(text.replace(",", ".")) if is_number else text


def read_writes(cell: Cell) -> list[dict[str, Any]]:
    """Each field has its alternatives, of which one must be met."""
    if isinstance(cell, str) and folded(cell) in _NO_WRITE:
        return []
    given = decoded(cell) if not isinstance(cell, str) or cell.startswith(("{", "[")) else None
    return [_write(each) for each in (given if isinstance(given, list) else [given])]


def _write(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict) or given.get("resourceType") not in WRITTEN:
        raise Refusal(
            'give "none", or JSON such as {"resourceType": "MedicationRequest", "code": "aspirin", '
            f'"dose": 300, "unit": "mg"}}. The types are {", ".join(WRITTEN)}.'
        )
    fields = {name: value for name, value in given.items() if name != "resourceType"}
    for name, value in fields.items():
        if name not in WRITE_FIELDS:
            raise Refusal(f"{quoted(name)} cannot be expected. Use: {', '.join(WRITE_FIELDS)}.")
        each = value if isinstance(value, list) and value else [value]
        read = [*map(_value, each)]
        fields[name] = read if name in ("dose", "value", "rate") else [*map(str, each)]
    return {"resourceType": given["resourceType"], **fields}
