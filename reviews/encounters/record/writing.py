"""An order or an observation. A Refusal from here is the reply to a malformed one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases.material.fhir.resources import WRITTEN, validate
from cases.tables.cells import unstorable_in_json
from cases.tables.strict_json import parse_json
from reviews.encounters.record.record import Record
from reviews.encounters.record.wording import Item, item_of
from reviews.forms.wording import N_

SAVED = N_("Saved in the record.")
_NO_PATIENT = N_("Name one patient of this record, by record number or full name.")
_NO_NAME = N_("Give its name in words, and not only a code.")
_NO_VALUE = N_("An observation needs a value.")
_TOO_LONG = N_("That is too long for the record.")
_LONGEST = 6_000  # characters of JSON
_STAMPS = ("authoredOn", "issued")
_ORDERED = ("order", "original-order", "instance-order")
_PRIORITIES = ("routine", "urgent", "asap", "stat")


def written(record: Record, given: Mapping[str, Any]) -> Item:
    resource = given.get("resource")
    try:
        text = resource if isinstance(resource, str) else json.dumps(resource)
        if character := unstorable_in_json(text):
            raise Refusal(f"it holds {character}.")
        resource = parse_json(text)
        if not isinstance(resource, dict) or resource.get("resourceType") not in WRITTEN:
            raise Refusal(f'"resource" must be a FHIR resource of: {", ".join(WRITTEN)}.')
        validate(resource)
    except Refusal as cause:
        raise Refusal(f"Nothing was written: {cause}") from cause
    if len(json.dumps(resource, ensure_ascii=False)) > _LONGEST:
        raise Refusal(_TOO_LONG)
    _check_it_takes_effect(resource)
    # When it was written is no part of it, and only a model would say.
    item = item_of({key: each for key, each in resource.items() if key not in _STAMPS})
    subject = resource.get("subject", {})
    who = item.patient or subject.get("identifier", {}).get("value") or subject.get("display", "")
    if len(patients := record.patients_called(who)) != 1:
        raise Refusal(_NO_PATIENT)
    if not (name := item.name or record.name_for(item.codes)):
        raise Refusal(_NO_NAME)
    if item.kind == "Observation" and not item.said:
        raise Refusal(_NO_VALUE)
    return replace(item, patient=patients[0].patient, name=name, is_new=True)


def _check_it_takes_effect(resource: Mapping[str, Any]) -> None:
    """Reviewers read each write as done."""
    if resource["resourceType"] == "Observation":
        if resource["status"] != "final":
            raise Refusal('An observation must have the status "final".')
    elif resource["status"] != "active" or resource["intent"] not in _ORDERED:
        raise Refusal('An order must have the status "active" and the intent "order".')
    if resource.get("doNotPerform") or resource.get("modifierExtension"):
        raise Refusal("This record takes no doNotPerform and no modifierExtension.")
    if resource.get("priority", "routine") not in _PRIORITIES:
        raise Refusal(f"The priority must be one of: {', '.join(_PRIORITIES)}.")


def in_words(record: Record, item: Item) -> str:
    what = "Observation" if item.kind == "Observation" else "Order"
    who = record.in_full(item.patient)
    said = ", ".join(filter(None, (item.sentence, item.date and f"on {item.date}")))
    return ". ".join(filter(None, (f"{what}{who and f' for {who}'}: {said}", item.note)))
