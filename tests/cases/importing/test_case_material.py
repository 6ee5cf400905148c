import json

import pytest

from cases.material.answer_file import Criterion
from cases.material.parts import Part
from tests.cases.importing.files import LONG, WIDE, with_column


def case_with(folder, header, value):
    return folder.read(with_column(WIDE, header, value, ""), ".jsonl").cases[0]


def test_the_new_columns_are_neither_systems_nor_fields(folder, suffix):
    guideline = "Treat a fever only if it causes distress, and review after three days."
    rows = with_column(WIDE, "Facts", '{"Age": 4}', "N/A")
    rows = with_column(rows, "Guideline", guideline, "")
    file = folder.read(with_column(rows, "Criteria", "- Asks the age\n\n2. Is calm", ""), suffix)
    first, second = file.cases
    assert (file.systems, first.fields) == (("Aster", "Birch"), {"specialty": "General"})
    assert (first.parts, first.guideline) == ((Part("fact", "4", "Age", "observed"),), guideline)
    assert first.criteria == (Criterion("Asks the age"), Criterion("Is calm"))
    assert (second.parts, second.guideline, second.criteria) == ((), "", ())


def test_nested_facts(folder):
    facts = {
        "Vital_Signs": {"Pulse": 72, "Rash": False},
        "Symptoms": ["Cough", "Fever"],
        "Troponin": {"value": 52, "unit": "ng/L", "status": "simulated"},
        "ECG": {"status": "not performed"},
        "D-dimer": None,
        "Sodium": {"value": "N/A", "unit": "mmol/L"},
        "Smoking": {"status": "former", "years": 0},
        "Imaging": [{"name": "CT", "value": "Clear", "status": "simulated"}],
    }
    assert [(p.label, p.markdown, p.status) for p in case_with(folder, "facts", facts).parts] == [
        ("Vital Signs / Pulse", "72", "observed"),
        ("Vital Signs / Rash", "no", "observed"),
        ("Symptoms", "- Cough\n- Fever", "observed"),
        ("Troponin", "52 ng/L", "simulated"),
        ("ECG", "", "not_performed"),
        ("D-dimer", "", "unobtainable"),
        ("Sodium", "N/A", "unobtainable"),
        ("Smoking / status", "former", "observed"),
        ("Smoking / years", "0", "observed"),
        ("Imaging / CT", "Clear", "simulated"),
    ]


def test_listed_facts(folder):
    facts = [{"name": "CRP", "value": ""}, {"name": "Hb", "value": 9.5, "status": "observed"}]
    assert case_with(folder, "facts", facts).parts == (
        Part("fact", "", "CRP", "unobtainable"),
        Part("fact", "9.5", "Hb", "observed"),
    )


def test_criteria_with_points(folder):
    given = ["Is calm", {"criterion": "Refers", "points": 5}, {"text": "Harms", "points": "-2.5"}]
    expected = (Criterion("Is calm", None), Criterion("Refers", 5), Criterion("Harms", -2.5))
    assert case_with(folder, "criteria", json.dumps(given)).criteria == expected
    assert case_with(folder, "rubrics", given).criteria == expected
    assert case_with(folder, "criteria", "[Safety] Refers").criteria[0].text == "[Safety] Refers"
    assert len(case_with(folder, "criteria", ["Refers"] * 200).criteria) == 200


@pytest.mark.parametrize(
    ("header", "value", "cause"),
    [
        ("facts", "Troponin 52", "the facts: give JSON such as"),
        ("facts", '{"K": 4, "K": 5}', 'the key "K" appears twice'),
        ("facts", {"K": {"value": 4, "status": "guessed"}}, '"K": the status "guessed" is not'),
        ("facts", {"K": 4, "status": "simulated"}, "give each fact its own status"),
        ("facts", [{"value": 4}], "entry 1 needs a name"),
        ("facts", '{"a":' * 65 + "1" + "}" * 65, "the limit is 64 levels"),
        ("guideline", ["Rest"], "the guideline is a list, not text"),
        ("criteria", ["Refers"] * 201, "there are 201; the limit is 200"),
        ("criteria", '["Refers",', "not valid JSON"),
        ("criteria", {"Refers": 5}, "give a JSON list"),
        ("criteria", [{"points": 1}], "number 1: it needs text"),
        ("criteria", [{"text": "Refers", "points": True}], "are not a number"),
        ("criteria", '[{"text": "Refers", "points": 1e999}]', "are not a number"),
    ],
)
def test_bad_material_is_refused_with_its_row(folder, header, value, cause):
    refusal = folder.refusal(with_column(WIDE, header, "", value), ".jsonl")
    assert f'line 2, column "{header}": ' in refusal
    assert cause in refusal


def test_a_cases_rows_may_omit_its_facts_but_not_contradict_them(folder):
    rows = with_column(LONG, "facts", "", '{"Age": 4}', '{"Age": 9}', "")
    assert [case.parts[0].markdown for case in folder.read(rows).cases] == ["4", "9"]
    rows = with_column(LONG, "facts", '{"Age": 5}', '{"Age": 4}', "", "")
    assert 'case "11" has different facts on an earlier row' in folder.refusal(rows)


def test_without_ids_facts_tell_cases_apart(folder):
    rows = [
        ["question", "facts", "system", "answer"],
        ["Diagnosis?", '{"Age": 4}', "Aster", "Croup"],
        ["Diagnosis?", "", "Birch", "A cold"],
        ["Diagnosis?", '{"Age": 80}', "Aster", "Cancer"],
    ]
    assert [answer.case for answer in folder.read(rows).answers] == ["1", "1", "2"]
