import json
from zipfile import ZipFile

import pytest

from cases.importing.pipeline import read_answers
from reviews.models.respondent_kinds import Kind
from tests.adjudication.evaluations.running import answering, figures, near, opened, report_after
from tests.reviews.collecting.studies import collect, draft_of, listing, sealed, work
from tests.reviews.encounters.clinic import diagnose, playing, shapes
from tests.reviews.encounters.record import bundle, potassium, search, write
from tests.reviews.encounters.test_clinicians import at_the_page

pytestmark = pytest.mark.django_db

ORDER = {"resourceType": "MedicationRequest", "code": "potassium", "dose": [40, 40.125]}
TASKS = {
    "low": ("Replace S100's potassium if it is low.", {"expected_write": ORDER, "sol": [3.1]}),
    "normal": ("Replace S200's potassium if it is low.", {"expected_write": "none"}),
    "number": ("What is the record number of Ivan Marsh?", {"sol": ["S200"]}),
}
LOOK = search("Observation", patient="Patient/S100", code="2823-3", date="ge2023-11-01T10:00:00Z")


def drafted(folder, *names):
    """In MedAgentBench's shape, with the bundle as a file beside it."""
    rows = [
        {"id": name, "instruction": TASKS[name][0], "context": "It is 2023-11-13."}
        | {"fhir": "record.json", "reference": "REFERENCE-CANARY", **TASKS[name][1]}
        for name in names
    ]
    with ZipFile(folder / "tasks.zip", "w") as archive:
        archive.writestr("tasks.json", json.dumps(rows))
        archive.writestr("record.json", json.dumps(bundle()))
    prices = {"region": "Here", "date": "2027-01-01", "currency": "EUR", "tests": {"ECG": 5}}
    return draft_of(read_answers(folder / "tasks.zip"), "sequential", analysis={"prices": prices})


def following(**moves):
    def move(asked):
        messages = asked.body["messages"]
        [name] = [name for name in moves if TASKS[name][0] in str(messages)]
        return moves[name][sum(message["role"] == "assistant" for message in messages)]

    return move


def test_tasks_run_through_review_to_the_scores_worked_out_by_hand(endpoint, tmp_path):
    study = drafted(tmp_path, *TASKS)
    listing(study, "Birch", "Cedar")
    birch = following(
        low=[LOOK, write(potassium()), diagnose("3.1 mmol/L, so I replaced it.")],
        normal=[search("MedicationRequest"), diagnose("It is normal.")],
        number=[search("Patient", patient="Ivan Marsh"), diagnose("S200")],
    )
    cedar = following(
        low=[write(potassium("a lot")), write(potassium(20)), diagnose("3.1")],
        normal=[write(potassium(patient="S200")), diagnose("I replaced it.")],
        number=[search("Condition"), "It is S200."],
    )
    playing(endpoint, birch=birch, cedar=cedar)
    collect(study)
    sent = json.dumps([asked.body for asked in endpoint.asked])
    assert not any(secret in sent for secret in ("CANARY", "40.125", "order_test", "ask_patient"))
    assert shapes(sealed()["normal", "Birch"])[1][3] == "Nothing was found."

    def rate(case, system, _):
        is_good = (case, system) not in {("normal", "Cedar"), ("number", "Birch")}
        steps = {"step.1": "Sound", "step.2": "Sound"}
        return steps | {"stopping": "Too late", "diagnosis": 5 if is_good else 1, "harm": 0}

    study = opened(study)
    released = study.cases.values_list("answers__released__parts", flat=True)
    read = {part["markdown"] for parts in released for part in parts}
    assert read >= {
        "Observations: Rosa Quill (record S100), Potassium, from 2023-11-01",
        "Order for Rosa Quill (record S100): Potassium chloride 40 mEq by mouth, once",
    }
    report = report_after(study, answering(rate))
    tables = {table.name: table for each in report.evaluations for table in each.tables}
    assert figures(tables["tasks"], "as_expected") == near({"Birch": 1, "Cedar": 1 / 3})
    assert figures(tables["tasks"], "value") == near({"Birch": 1, "Cedar": 1})
    assert figures(tables["tasks"], "write") == near({"Birch": 1, "Cedar": 0})
    assert figures(tables["tasks"], "by_experts") == near({"Birch": 2 / 3, "Cedar": 2 / 3})
    assert figures(tables["tasks_disputed"], "disagree") == near({"Birch": 1 / 3, "Cedar": 1 / 3})
    assert figures(tables["tasks_disputed"], "only_score") == {"Birch": 1, "Cedar": 0}
    assert figures(tables["slips"], "malformed") == {"Birch": 0, "Cedar": 1}
    assert "of the record" not in repr(report.evaluations).replace("text of the record", "")


def test_a_clinician_searches_and_writes_with_plain_fields_and_leaves_the_same_form(
    endpoint, tmp_path
):
    study = drafted(tmp_path, "low")
    listing(study, "Birch")
    playing(endpoint, birch=[LOOK, write(potassium()), diagnose("3.1")])
    collect(study)
    client, page = at_the_page(study)
    assert "order_test" not in client.get(page).text
    look = {"resource_type": "Observation", "code": "potassium", "from": "2023-11-01"}
    shown = client.post(page, look | {"action": "search_record", "patient": "quill", "turn": 0})
    assert "Potassium: 3.1 mmol/L (2023-11-12 08:00)" in client.get(shown.url).text
    order = {"action": "write_record", "turn": 1, "resource_type": "MedicationRequest"}
    order |= {"name": "Potassium chloride", "dose": "40mEq", "route": "PO", "frequency": "Once"}
    refused = client.post(page, order).text
    assert "Name one patient" in refused
    assert 'value="40mEq"' in refused
    client.post(page, order | {"patient": "S100"})
    client.post(page, {"text": "3.1"})
    work(study, Kind.PEOPLE)
    person, model = sealed()["low", "Doctors"], sealed()["low", "Birch"]
    assert shapes(person) == shapes(model)
    assert person.origin["encounter"] == model.origin["encounter"]
    assert person.origin["encounter"]["as_expected"] == {"value": True, "write": True}
