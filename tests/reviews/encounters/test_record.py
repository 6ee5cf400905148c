import json

import pytest

from annotate.errors import Refusal
from cases.importing.structured.fhir_tasks import read_bundle, read_values, read_writes
from cases.material.chart import Chart
from reviews.encounters.consultation import Consultation, Terms
from reviews.encounters.record.by_hand import write_from
from reviews.encounters.turns import DIAGNOSE, SEARCH, WRITE, Encounter, Turn
from tests.reviews.encounters.record import bundle, measured, potassium

RECORD = read_bundle(bundle())


def after(*moves, record=RECORD, **expected):
    consultation = Consultation("", "", Chart(record=record, expected=expected), Terms(20))
    consultation.advance(encounter := Encounter([Turn(*move) for move in moves]))
    return encounter


def observations(**terms):
    return SEARCH, {"resource_type": "Observation", "patient": "S100", "code": "2823-3"} | terms


@pytest.mark.parametrize(
    ("terms", "values"),
    [
        ({}, ["3.1", "3.9"]),
        ({"code": "K", "patient": "marsh"}, ["4.4"]),
        ({"code": "http://loinc.org|2951-2"}, ["139"]),
        ({"code": "sodium,potassium", "date": "2023-11"}, ["3.1", "139"]),
        ({"date": "2023-10-31"}, ["3.9"]),
        ({"date": "ge2023-11-01T04:30:00Z"}, ["3.1", "3.9"]),
        ({"date": "gt2023-11-01T04:30:00Z"}, ["3.1"]),
        ({"date": ["ge2023", "lt2023-11-12"]}, ["3.9"]),
        ({"date": "le2023-11-12"}, ["3.1", "3.9"]),
        ({"date": "ne2023-10"}, ["3.1"]),
        ({"date": "sa2023-10"}, ["3.1"]),
        ({"date": "eb2023-11"}, ["3.9"]),
        ({"patient": "S999"}, []),
    ],
)
def test_a_search_goes_by_patient_code_and_date(terms, values):
    [turn] = after(observations(**terms)).turns
    assert [line.split()[2] for line in turn.reply.split("\n") if line[0] == "-"] == values


def test_a_long_reply_counts_the_rest():
    more = (measured("Potassium", "2823-3", 4, "mmol/L", str(year)) for year in range(1960, 2020))
    [turn] = after(observations(), record=read_bundle(bundle(*more))).turns
    assert turn.reply.count("- Potassium") == 50
    assert turn.reply.endswith("12 older ones are not shown.")


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ((SEARCH, None), "resource_type"),
        ((SEARCH, {"resource_type": ["Patient"]}), "resource_type"),
        (observations(date="yesterday"), "Write a date"),
        (observations(date="2023-02-30"), "Write a date"),
        (observations(_sort="-date"), "only these"),
        ((WRITE, None), "must be a FHIR resource"),
        ((WRITE, {"resource": {"resourceType": "Patient"}}), "must be a FHIR resource"),
        ((WRITE, {"resource": {"resourceType": "Observation"}}), "code is missing"),
        ((WRITE, {"resource": potassium(dose="forty")}), "doseQuantity.value has the wrong type"),
        ((WRITE, {"resource": potassium(dose=True)}), "wrong type"),
        ((WRITE, {"resource": potassium(dose=float("nan"))}), "null"),
        ((WRITE, {"resource": potassium(colour="red")}), "no element colour"),
        ((WRITE, {"resource": potassium(note=[[{"text": "x"}]])}), "wrong type"),
        ((WRITE, {"resource": potassium(subject=[{"reference": "x"}])}), "wrong type"),
        ((WRITE, {"resource": potassium(authoredOn="today")}), "authoredOn"),
        ((WRITE, {"resource": json.dumps(potassium(note=[{"text": "\0"}]))}), "NUL"),
        ((WRITE, {"resource": json.dumps(potassium(**{"\ud800": 1}))}), "surrogate"),
        ((WRITE, {"resource": potassium(status="cancelled")}), "active"),
        ((WRITE, {"resource": potassium(patient="S999")}), "one patient"),
    ],
)
def test_an_invalid_call_gets_a_plain_reply_and_costs_a_turn(move, cause):
    encounter = after(move)
    assert cause in encounter.turns[0].reply
    assert (encounter.conduct().slips, encounter.turns[0].parts) == ({"malformed": 1}, ())


def test_a_run_finds_its_own_write_and_a_repeat_is_a_loop():
    orders, order = (
        (SEARCH, {"resource_type": "MedicationRequest"}),
        (WRITE, {"resource": potassium()}),
    )
    encounter = after(orders, order, order, orders, orders)
    assert [turn.slip for turn in encounter.turns] == ["", "", "loop", "", "loop"]
    found = "- Potassium chloride 40 mEq by mouth, once (Rosa Quill, active)"
    assert encounter.turns[3].reply == found
    assert after(orders).turns[0].reply == "Nothing was found."


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        (
            {"resource_type": "Observation", "name": "BP", "value": "118/77 mm[Hg]"},
            "Observation for Rosa Quill (record S100): BP: 118/77 mmHg",
        ),
        (
            {"resource_type": "ServiceRequest", "code": "2823-3", "date": "2023-11-14 08:00"},
            "Order for Rosa Quill (record S100): Potassium, on 2023-11-14 08:00",
        ),
        (
            {"resource_type": "MedicationRequest", "name": "magnesium", "dose": "0,5g"}
            | {"route": "I.V.", "rate": "1 g/h", "priority": "urgent"},
            "Order for Rosa Quill (record S100): Magnesium 0.5 g intravenously at 1 g/h, urgent",
        ),
    ],
)
def test_plain_fields_make_a_valid_write(fields, said):
    [turn] = after((WRITE, write_from(fields | {"patient": "Rosa Quill"}))).turns
    assert turn.parts[0].markdown == said


@pytest.mark.parametrize(
    ("cell", "answer", "is_right"),
    [
        ("6.5", "HbA1c on 2023-11-12 at 08:00 was 6.54%.", True),
        ("6.5", "6,5", True),
        ("6.5", "6.7, or 6.5", False),
        ("1200", "1,200 mg", True),
        ("-1", "[-1]", True),
        ("-1", "1", False),
        ("[3, 100]", "[3,100]", True),
        ("[3, 100]", "3", False),
        ("S100", "Her number is s100.", True),
        ("S100", "S1000", False),
        ("no", "Yes, no doubt.", False),
        ("anaemia", "It is not anaemia.", False),
        ('[6.5, "2023-11-12T08:00:00+00:00"]', "6.5 on 2023-11-12 at 08:00", True),
    ],
)
def test_a_value_is_scored(cell, answer, is_right):
    encounter = after((DIAGNOSE, {"diagnosis": answer}), value=read_values(cell), tolerance=0.05)
    assert encounter.as_expected == {"value": is_right}


@pytest.mark.parametrize(
    ("writes", "is_right"),
    [
        ([potassium()], True),
        ([json.dumps(potassium(note=[{"text": "\N{PILL} \\u0000"}]))], True),
        ([], False),
        ([potassium(20)], False),
        ([potassium(patient="S200")], False),
        ([potassium(), potassium(20)], False),
    ],
)
def test_writes_are_scored(writes, is_right):
    wanted = {
        "resourceType": "MedicationRequest",
        "patient": "S100",
        "code": ["KCl", "40032-917-01"],
    }
    moves = [*((WRITE, {"resource": each}) for each in writes), (DIAGNOSE, {"diagnosis": "Done"})]
    expected = read_writes(wanted | {"dose": 40, "unit": "mEq", "route": "PO"})
    assert after(*moves, write=expected).as_expected == {"write": is_right}
    assert after(*moves, write=read_writes("No write")).as_expected == {"write": not writes}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"resourceType": "Patient"}, "give a FHIR bundle"),
        (bundle(measured("K\0", "K", 1, "g", "2020")), "NUL"),
        (bundle({"resourceType": "Procedure"}), "entry 9: the Procedure .* status is missing"),
        (bundle(measured("K", "K", 1, "", "2020", "Patient/x")), "entry 9: its subject"),
    ],
)
def test_a_bad_bundle_is_refused(given, cause):
    with pytest.raises(Refusal, match=cause):
        read_bundle(given)


def test_a_medicine_that_is_given_by_reference_has_its_name():
    order = potassium(patient="s100-id", medicationReference={"reference": "urn:uuid:9"})
    del order["medicationCodeableConcept"]
    record = read_bundle(bundle({"resourceType": "Medication", "code": {"text": "KCl"}}, order))
    [turn] = after((SEARCH, {"resource_type": "MedicationRequest"}), record=record).turns
    assert turn.reply.startswith("- KCl 40 mEq by mouth")
