import json
from pathlib import Path

import pytest

from annotate.errors import Refusal
from cases.importing.pipeline import read_answers, reading_files
from cases.importing.preview import identifier_kinds
from cases.lineage.checks import content_digests
from cases.material.answer_file import Columns
from cases.material.chart import Chart
from cases.storing.charts import charts_by_label
from cases.storing.new_study import digest_of
from cases.storing.novelty import known_cases
from reviews.setup.additions import add_answers
from reviews.setup.templates import example_file
from tests.reviews.collecting.studies import draft_of
from tests.reviews.encounters.clinic import entries


def read(folder: Path, text, name="cases.csv", **choices):
    (folder / name).write_text(text if isinstance(text, str) else "\n".join(map(json.dumps, text)))
    return read_answers(folder / name, Columns(**choices))


def osce(diagnosis, **tests):
    told = {"Demographics": "A man of 60", "Symptoms": {"Main_Symptom": "Cough", "Other": []}}
    return {
        "OSCE_Examination": {
            "Objective_for_Doctor": "Assess the cough.",
            "Patient_Actor": told | {"Drugs": ["Ramipril", "Aspirin"]},
            "Physical_Examination_Findings": {"Vital_Signs": {"Heart_Rate": 72}, "Rash": False},
            "Test_Results": tests,
            "Correct_Diagnosis": diagnosis,
        }
    }


def test_agentclinic_cases_with_one_opening_stay_apart(tmp_path):
    given = [osce("Asthma", Chest_CT={"Findings": "Clear: no mass"}, CRP=None, ECG={}), osce("TB")]
    first, second = read(tmp_path, given, "cases.jsonl").cases
    assert (first.question, first.fields) == ("Assess the cough.", {"reference": "Asthma"})
    assert first.chart == Chart(
        "Demographics: A man of 60\nSymptoms, Main Symptom: Cough\nDrugs: Ramipril; Aspirin",
        entries("Vital Signs/Heart Rate = 72", "Rash = no"),
        entries("Chest CT/Findings = Clear: no mass"),
    )
    assert second.chart.tests == ()


def test_agentclinic_keeps_back_the_findings_that_its_nejm_question_tells(tmp_path):
    given = {
        "image_url": "https://example.org/1",
        "question": "A biopsy showed granulomas. What is it?",
        "patient_info": "You cough.",
        "physical_exams": "Results: - Crackles are heard - Lung biopsy: Granulomas. 2. ACE: Raised",
        "answers": [{"text": "TB", "correct": False}, {"text": "Sarcoidosis", "correct": True}],
    }
    [case] = read(tmp_path, [given], "nejm.jsonl").cases
    assert "granulomas" not in case.question
    assert case.fields == {"reference": "Sarcoidosis"}
    assert case.chart.examination == entries("Examination = Crackles are heard")
    assert case.chart.tests == entries("Lung biopsy = Granulomas.", "ACE = Raised")


@pytest.mark.parametrize(
    ("cell", "tests"),
    [
        ("Hb: 9; ANA: 1:160", ["Hb = 9", "ANA = 1:160"]),
        ("CT: a mass; it is large", ["CT = a mass; it is large"]),
        ("CT: A mass.\nSeen at 08:30.\nHb: 9", ["CT = A mass.\nSeen at 08:30.", "Hb = 9"]),
        (
            "Urine:\n- pH: 5\n- Blood: none\nB12: 90",
            ["Urine/pH = 5", "Urine/Blood = none", "B12 = 90"],
        ),
        ('[{"name": "Hb", "value": 9, "unit": "g/dL"}]', ["Hb = 9 g/dL"]),
        ('{"Blood_count": {"Hb": 0}}', ["Blood count/Hb = 0"]),
    ],
)
def test_a_spreadsheet_has_a_column_for_each_part(tmp_path, cell, tests):
    quoted = cell.replace('"', '""')
    header = "Opening,Story,Examination,Tests,Test: Troponin,Diagnosis"
    file = read(tmp_path, f'{header}\nTired.,Call 555-123-4567,Pale.,"{quoted}",3 ng/L,Anaemia')
    [case] = file.cases
    assert case.chart.examination == entries("Examination = Pale.")
    assert case.chart.tests == entries(*tests, "Troponin = 3 ng/L")
    assert (case.fields, case.parts) == ({"reference": "Anaemia"}, ())
    assert identifier_kinds(file) == {"phone number": 1}
    assert "Held back" in " ".join(file.notes)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [("All normal.", "no name"), ("{Hb", "not valid JSON"), ("Hb: " + "9" * 200_000, "limit")],
    ids=["prose", "json", "size"],
)
def test_tests_that_nobody_could_order_are_refused(tmp_path, cell, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, f"question,story,tests\nWhy?,Tired.,{cell}")


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("question,history,exam,model,answer\nWhy?,Old,Step 1,a,Flu\nWhy?,Old,Step 1,b,TB", {}),
        ("question,history\nWhy?,Old", {}),
        ("question,history,exam\nWhy?,Old,Step 1", {"fields": ("history", "exam")}),
    ],
)
def test_beside_answers_alone_or_by_choice_such_a_column_is_a_field(tmp_path, text, choices):
    [case] = read(tmp_path, text, **choices).cases
    assert (case.chart, case.fields["history"]) == (None, "Old")


@pytest.mark.django_db
def test_a_later_file_agrees_with_the_charts_or_is_refused(tmp_path):
    text = "id,question,story,tests\na,Why?,Tired.,Hb: 9\nb,Why?,Dizzy.,Hb: 14"
    file = read(tmp_path, text)
    study = draft_of(file, "sequential")
    assert len(set(content_digests(study).values())) == 2
    other = read(tmp_path, text.replace("9", "8"))
    assert digest_of(other) != digest_of(file)
    with pytest.raises(Refusal, match="case a with another chart"):
        add_answers(study, None, other)
    for later in (
        "question,story,tests\nWhy?,Dizzy.,Hb: 14\nWhy?,Sore.,Hb: 12",
        "id,question,story,tests,model,answer\na,Why?,Tired.,Hb: 9,m,Flu\na,Why?,Tired.,Hb: 9,n,TB",
    ):
        (tmp_path / "later.csv").write_text(later)
        with reading_files([tmp_path / "later.csv"], known=known_cases(study)) as reading:
            add_answers(study, None, reading.result())
    stories = {label: chart.story for label, chart in charts_by_label(study).items()}
    assert stories == {"a": "Tired.", "b": "Dizzy.", "1": "Sore."}
    assert not any(case.fields for case in study.cases.all())


def test_the_example_has_cases_to_work_up():
    cases = read_answers(example_file("encounters")).cases
    assert [(len(case.chart.tests), [*case.fields]) for case in cases] == [
        (5, ["reference"]),
        (4, ["reference"]),
        (4, ["reference"]),
    ]
