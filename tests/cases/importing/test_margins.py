"""Rows of totals and of units, and what else surrounds a table."""

import json

import pytest

from cases.importing.people import read_people
from cases.importing.prices import read_prices
from tests.cases.importing.files import LONG, WIDE, as_csv, as_json_lines, with_column


def saved(tmp_path, text):
    (path := tmp_path / "list.csv").write_text(text, "utf-8")
    return path


def test_a_total_under_answers_is_named_and_left_out(folder):
    file = folder.read([*with_column(WIDE, "age", 30, 41), ["Total", "", "", "", "", 71]])
    assert [case.label for case in file.cases] == ["11", "12"]
    assert 'Passed over row 4 (line 6) ("Total"), as totals or other summaries.' in file.notes


def test_results_keep_the_units_under_their_header(folder):
    rows = "question,story,Test: Troponin\n,,ng/L\nChest pain.,An hour ago.,52\nCough.,Days.,3\n"
    assert [case.chart.tests[0].text for case in folder.read(rows).cases] == ["52 ng/L", "3 ng/L"]


@pytest.mark.parametrize(("unit", "measures"), [("s", (("seconds", 15),)), ("ms", ())])
def test_a_latency_is_read_only_in_seconds(folder, unit, measures):
    head, *rows = with_column(LONG, "latency", 15, 2, 3, 4)
    assert folder.read([head, [""] * 5 + [unit], *rows]).answers[0].measures == measures


@pytest.mark.parametrize(
    ("foot", "more"),
    [
        ("Soma,30", {}),
        (",30", {}),
        ("Total,99\nFull blood count,7", {"Full blood count": 7}),
        ("Bilirubin total,30", {"Bilirubin total": 30}),
        ("Renal panel,30", {"Renal panel": 30}),
    ],
)
def test_what_ends_a_price_list(tmp_path, foot, more):
    path = saved(tmp_path, f"test,price\n,EUR\nUrea,4\nSodium,6\nCystatin,20\n{foot}\n")
    assert read_prices(path) == {"Urea": 4, "Sodium": 6, "Cystatin": 20} | more


def test_max_is_a_person_and_a_total_is_none(tmp_path):
    path = saved(tmp_path, "name,capacity\nAna,4.0E+01\nBo,60\nMax,50\nTotal,150\n")
    assert {p.name: p.capacity for p in read_people(path)} == {"Ana": 40, "Bo": 60, "Max": 50}


@pytest.mark.parametrize(("suffix", "save"), [(".csv", as_csv), (".jsonl", as_json_lines)])
def test_a_code_fence_makes_no_difference(folder, suffix, save):
    assert len(folder.read(f"```{suffix[1:]}\n{save(LONG)}```\n\n", suffix).answers) == 4


def test_one_list_may_be_named_as_json_lines(folder):
    records = [dict(zip(LONG[0], row, strict=True)) for row in LONG[1:]]
    assert len(folder.read(json.dumps(records, indent=1), ".jsonl").answers) == 4


@pytest.mark.parametrize("twice", ['"note": 1, "note": 2', '"note": {"a": 1, "a": [2]}'])
def test_a_repeated_key_that_is_not_used_refuses_nothing(folder, twice):
    file = folder.read(f'{{"question": "Q", "gpt-4": "Rest.", {twice}}}', ".jsonl")
    assert ([answer.text for answer in file.answers], file.cases[0].fields) == (["Rest."], {})


@pytest.mark.parametrize(
    "record",
    [
        '{"question": "Q", "gpt-4": "Rest.", "reference": "A", "reference": "B"}',
        '{"question": "Q", "gpt-4": [{"role": "assistant", "content": "A", "content": "B"}]}',
        '{"question": "Q", "gpt-4": "Rest.", "facts": {"K": 4, "K": 5}}',
        '{"messages": [{"role": "user", "content": "Q"}, '
        '{"role": "assistant", "role": "user", "content": "A"}]}',
    ],
)
def test_a_repeated_key_that_is_used_is_refused(folder, record):
    assert "appears twice" in folder.refusal(record, ".jsonl")


EXAM = [["question", "key", "gpt-4", "claude"], *([f"Which {n}?", "A", "A", "B"] for n in "xyz")]


@pytest.mark.parametrize(
    ("foot", "cases"),
    [(["Right", "", 3, 0], 3), (["Accuracy", "", "100%", "0%"], 3), (["How many?", 2, 2, 3], 4)],
)
def test_the_marks_under_an_exam_are_no_case(folder, foot, cases):
    assert len(folder.read([*EXAM, foot], systems=("gpt-4", "claude")).cases) == cases


def test_pandas_may_write_the_headers_apart(folder):
    text = json.dumps({"columns": LONG[0], "index": [0, 1, 2, 3], "data": LONG[1:]})
    assert len(folder.read(text, ".json").answers) == 4
