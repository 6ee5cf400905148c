"""The public data sets, with the counts that their descriptions give, and the demo's file."""

import json
from pathlib import Path

import pytest

from cases.importing.pipeline import read_answers
from cases.material.answer_file import Columns

DEMO = Path(__file__).parents[3] / "frontend/demo/answers.jsonl"


@pytest.mark.parametrize(
    ("name", "cases", "systems"),
    [
        ("health-answers/answers.jsonl", 200, 5),
        ("health-answers/differential-diagnosis.jsonl", 150, 6),
        ("health-answers/physician-vs-model.jsonl", 48, 5),
        ("health-answers/clinician-written-prompts.jsonl", 150, 4),
        ("health-answers/everyday-health.jsonl", 22, 7),
        ("general-answers/answers.jsonl", 468, 7),
    ],
)
def test_long_files_keep_every_word(shared, name, cases, systems):
    path = shared / "data" / name
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    file = read_answers(path)
    assert (len(file.cases), len(file.systems)) == (cases, systems)
    assert [(a.case, a.system, a.text.split()) for a in file.answers] == [
        (r["case_id"], r["system"], r["answer"].split()) for r in records
    ]


def test_wide_file_with_inconsistent_keys(shared):
    file = read_answers(shared / "data/formats/medinstruct-wide.jsonl")
    assert file.systems == ("gpt-4", "claude-2", "gpt-3.5-turbo", "text-davinci-003")
    assert (len(file.cases), len(file.answers)) == (25, 100)
    assert (file.cases[0].label, file.cases[0].fields) == ("0", {"difficulty": "3"})


def test_workbook_with_chosen_columns(shared):
    columns = Columns(question="Description", systems=("o3", "gpt52"))
    file = read_answers(shared / "data/exams/mir-2026/MIR26.xlsx", columns)
    assert [case.label for case in file.cases] == [str(n) for n in range(1, 211)]
    assert not any("_x000" in case.question or "\r" in case.question for case in file.cases)
    assert set(file.cases[0].fields) == {"image_refs", "reference"}


def test_the_demo_is_complete_and_names_no_system():
    file = read_answers(DEMO)
    assert (len(file.cases), len(file.answers)) == (30, 90)
    assert file.systems == ("Aster", "Birch", "Cedar")
    for answer in file.answers:
        assert 40 <= len(answer.text.split()) <= 110
        assert not any(system in answer.text for system in file.systems)
