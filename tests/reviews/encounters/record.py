"""An invented FHIR record, and the calls that use it."""

from tests.reviews.encounters.clinic import call


def measured(name, code, value, unit, when, patient="urn:uuid:1"):
    return {
        "resourceType": "Observation",
        "status": "final",
        "subject": {"reference": patient},
        "code": {"coding": [{"system": "http://loinc.org", "code": code, "display": name}]},
        "effectiveDateTime": when,
        "valueQuantity": {"value": value, "unit": unit},
    }


def person(given, family, number, born):
    named = {"name": [{"given": [given], "family": family}], "identifier": [{"value": number}]}
    return {"resourceType": "Patient", "id": number.lower() + "-id", "birthDate": born, **named}


def bundle(*more):
    resources = [
        person("Rosa", "Quill", "S100", "1950-02-01"),
        person("Ivan", "Marsh", "S200", "1981-07-09"),
        measured("Potassium", "2823-3", 3.9, "mmol/L", "2023-10-31T23:30:00-05:00"),
        measured("Potassium", "2823-3", 3.1, "mmol/L", "2023-11-12T08:00:00+00:00"),
        measured("Potassium", "2823-3", 4.4, "mmol/L", "2023-11-12", "Patient/s200-id"),
        measured("Sodium", "2951-2", 139, "mmol/L", "2023-11-12"),
        {
            "resourceType": "Condition",
            "subject": {"reference": "urn:uuid:1"},
            "code": {"text": "Heart failure"},
            "clinicalStatus": {"coding": [{"code": "active"}]},
            "onsetDateTime": "2019",
        },
        {"resourceType": "Claim"},
        *more,
    ]
    entries = [{"fullUrl": f"urn:uuid:{n}", "resource": r} for n, r in enumerate(resources, 1)]
    return {"resourceType": "Bundle", "type": "collection", "entry": entries}


def search(kind, **terms):
    return call("search_record", {"resource_type": kind, **terms})


def potassium(dose=40, patient="S100", **changes):
    dosage = {
        "route": {"text": "oral"},
        "timing": {"repeat": {"count": 1}},
        "doseAndRate": [{"doseQuantity": {"value": dose, "unit": "meq"}}],
    }
    coding = [{"code": "40032-917-01", "display": "potassium chloride"}]
    resource = {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "authoredOn": "2023-11-13T10:15:00+00:00",
        "subject": {"reference": f"Patient/{patient}"},
        "medicationCodeableConcept": {"coding": coding},
        "dosageInstruction": [dosage],
    }
    return resource | changes


def write(resource):
    return call("write_record", {"resource": resource})
