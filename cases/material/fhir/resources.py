"""The resources that a record keeps, checked against FHIR 4.0.1 by SMART's `fhirclient`."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any

from annotate.errors import Refusal

Resource = dict[str, Any]

WRITTEN = ("MedicationRequest", "ServiceRequest", "Observation")
SEARCHED = ("Patient", "Condition", "Observation", "MedicationRequest", "Procedure", WRITTEN[1])
# What a task may expect of a write.
WRITE_FIELDS = (
    *("patient", "code", "dose", "value", "unit", "route"),
    *("rate", "frequency", "date", "priority", "note"),
)
_FAULTS_TOLD = 3


def validate(resource: Resource) -> None:
    """Its elements, their types and which are required, but not the codes in them."""
    kind = resource["resourceType"]
    base = import_module("fhirclient.models.fhirabstractbase")  # Only now, since it is slow.
    try:
        if any(leaf is None for leaf in leaves(resource)):
            raise Refusal(f"the {kind} is not valid FHIR R4: leave out what is null.")
        if not all(map(_is_number, _numbers(resource))):  # The library takes true for 1.
            raise Refusal(f"the {kind} is not valid FHIR R4: a number has the wrong type or size.")
        getattr(import_module(f"fhirclient.models.{kind.lower()}"), kind)(resource).as_json()
    except base.FHIRValidationError as error:
        faults = "; ".join(sorted(_faults(error, ()))[:_FAULTS_TOLD])
        raise Refusal(f"the {kind} is not valid FHIR R4: {faults}.") from error


def _numbers(value: Any, name: str = "") -> Iterator[float]:
    if isinstance(value, dict | list):
        named = value.items() if isinstance(value, dict) else ((name, each) for each in value)
        yield from (number for key, each in named for number in _numbers(each, key))
    elif isinstance(value, int | float) and name in ("value", "count", "frequency", "period"):
        yield value


def _is_number(value: float) -> bool:
    return not isinstance(value, bool) and abs(value) < 1e18


def _faults(error: Any, path: tuple[str, ...]) -> Iterator[str]:
    """The library's own messages hold Python's types and addresses."""
    if hasattr(error, "errors"):
        for inner in error.errors:
            yield from _faults(inner, (*path, *filter(None, [error.path])))
        return
    kind, _, rest = str(error).strip("'").partition(' "')
    named = ".".join((*path, rest.partition('"')[0]))[:100]
    if kind == "Non-optional property":
        yield f"{named} is missing"
    elif kind == "Superfluous entry":
        yield f"it has no element {named}"
    else:
        yield f"{'.'.join(path)} has the wrong type or format"


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value
