"""Variants, runs and what is sealed with each answer, whatever the form."""

import json
from dataclasses import replace
from math import comb

import pytest

from adjudication.lifecycle.closing import lock_study
from adjudication.report import compute_report
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.work_ups import unbeaten
from adjudication.report.ratings.units import units_by_question
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.tables import AnalysisPlan
from annotate.errors import Refusal
from cases.importing.pipeline import read_answers
from cases.importing.prices import read_prices
from cases.importing.structured.criteria import read_criteria
from tests.adjudication.evaluations.running import (
    answering,
    drafted,
    figures,
    near,
    opened,
    report_after,
)
from tests.adjudication.report.studies import OMISSION, TONE, Study
from tests.support.studies import finish

FORM = {"questions": [{"name": "right", "label": "Right?", "type": "yes_no", "primary": True}]}
ONCE = {"form": FORM, "planning": {"reviews_per_item": 1}, "analysis": {"passes": ["right"]}}


def saved(tmp_path, text, name="answers.csv"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


def read_with(tmp_path, header, *values):
    rows = [f'{n},Why {n}?,Aster,Because.,"{value}"' for n, value in enumerate(values)]
    text = "\n".join([f"case_id,question,system,answer,{header}", *rows])
    return [dict(answer.measures) for answer in read_answers(saved(tmp_path, text)).answers]


@pytest.mark.parametrize(
    ("header", "values", "name", "read"),
    [
        ("Confidence", ["0.9", "1", "0,25"], "confidence", [0.9, 1, 0.25]),
        ("confidence", ["90", "5", ""], "confidence", [0.9, 0.05, None]),
        ("confidence", ["9%", "1 %", "N/A"], "confidence", [0.09, 0.01, None]),
        ("confidence", ["1", "5", "3"], "confidence", [None] * 3),  # points on a scale
        ("confidence", ["0.9", "85", "70"], "confidence", [None] * 3),  # two scales in one
        ("confidence", ["high", "0.2", "low"], "confidence", [None] * 3),
        ("confidence", ["1%", "0.9", "0.5"], "confidence", [None] * 3),
        ("confidence", ["0.5%", "90%", "100%"], "confidence", [0.005, 0.9, 1]),
        ("seconds", ["1,200", "950", "30"], "seconds", [None] * 3),  # 1.2, or 1200
        ("seconds", ["1,200", "0,95", "30"], "seconds", [1.2, 0.95, 30]),
        ("Total tokens", ["1,200", "15", "2.400"], "tokens", [1200, 15, 2400]),
        ("cost_usd", ["$0.002", "3e-05", "0"], "cost", [0.002, 0.00003, 0]),
    ],
)
def test_a_measure_is_read_only_where_its_meaning_is_plain(tmp_path, header, values, name, read):
    assert [each.get(name) for each in read_with(tmp_path, header, *values)] == read


def test_variants_share_their_parent_s_group_and_a_genetic_variant_is_a_field(tmp_path):
    text = (
        "case_id,patient_id,case_variant,variant,question,gpt-4,claude\n"
        "1,P7,original,rs1,Why?,Because it runs in the family.,Since it is inherited.\n"
        "1,,Spanish,rs1,¿Por qué?,Porque es cosa de familia.,Pues es algo heredado.\n"
        "2,,,rs2,How?,By a change in a single gene.,Through one faulty gene.\n"
    )
    cases = read_answers(saved(tmp_path, text)).cases
    assert [(case.label, case.group) for case in cases] == [
        *[("1", "P7"), ("1 (variant Spanish)", "P7"), ("2", "(case 2)")]
    ]
    assert cases[0].fields == {"variant": "rs1"}


def test_a_variant_with_no_parent_is_pointed_out(tmp_path):
    text = "case_id,case_variant,question,system,answer\n1,en,Why?,S,So.\n1,es,¿Por qué?,S,Pues."
    assert "no parent in the file" in " ".join(read_answers(saved(tmp_path, text)).notes)


def test_a_masking_level_is_a_small_whole_number(tmp_path):
    with pytest.raises(Refusal, match="is not a whole number from 0"):
        read_answers(saved(tmp_path, "case_id,masking_level,question,gpt-4\n1,most,Why?,So."))


@pytest.mark.django_db
def test_runs_variants_and_resources(tmp_path):
    passes = {("1", ""): "110", ("2", ""): "000", ("3", ""): "11", ("1", "typos"): "100"}
    rows = [
        f"{case},{variant},{run},Case {case} {variant}?,Aster,Run {run}.,{100 * int(case)}"
        for (case, variant), runs in passes.items()
        for run in range(1, len(runs) + 1)
    ]
    text = "\n".join(["case_id,case_variant,run,question,system,answer,tokens", *rows])
    study = opened(drafted("rubric", saved(tmp_path, text), **ONCE))

    def rate(case, system, slot):
        run = int(case[-2]) if "run" in case else 1
        return {"right": ("no", "yes")[int(passes[case[0], "typos" * ("typos" in case)][run - 1])]}

    report = report_after(study, answering(rate))
    [table] = report.evaluation("runs").tables
    any_of, all_of = figures(table, "at_least_one", "k"), figures(table, "every_one", "k")
    # Case 1 and its variant are averaged first.
    assert any_of[1,] == all_of[1,] == near(((2 / 3 + 1 / 3) / 2 + 0 + 1) / 3)
    assert any_of[2,] == near(((1 + 1 - comb(2, 2) / comb(3, 2)) / 2 + 0 + 1) / 3)
    assert all_of[2,] == near(((1 / 3 + 0) / 2 + 0 + 1) / 3)
    assert (any_of[3,], figures(table, "too_few_runs", "k")[3,]) == (0.5, 1)
    assert figures(report.evaluation("variants").tables[0], "change") == near({"Aster": -1 / 3})
    assert figures(report.evaluation("resources").tables[0], "tokens") == {"Aster": 200}


@pytest.mark.django_db
def test_before_unblinding_a_snapshot_holds_nothing_sealed_and_no_criterion_s_words():
    study = opened(drafted("criteria", systems={"System one": {"kind": "clinician"}}))
    finish(study, answering(lambda *_: {"met": [1]}))
    assert not take_snapshot(study, None).criteria
    lock_study(study, None)
    snapshot = take_snapshot(study, None)
    assert {(row.text, row.axis) for row in snapshot.criteria} == {("", "")}
    assert (snapshot.systems, snapshot.measures, snapshot.work_ups) == ((), (), ())
    report = compute_report(snapshot)
    assert not report.evaluations
    score = (8 / 14 + 10 / 12 + 7 / 10) / 3
    assert [row.score.value for row in report.question("met.score").results.systems] == near(
        [score] * 2
    )


def test_a_question_that_an_amendment_gave_another_type_is_read_in_its_last():
    before, after = replace(TONE, name="omission"), replace(OMISSION, name="omission@2")
    study = Study(before, replace(after, form_versions=(2,)))
    study.rate(study.item("1", "Aster"), "omission", "calm")
    study.rate(study.item("2", "Aster"), "omission@2", "no")
    snapshot = replace(study.snapshot(kind="rubric"), analysis=AnalysisPlan(passes=("omission",)))
    assert list(Rated(snapshot, units_by_question(snapshot)).passes.values()) == [1]


@pytest.mark.parametrize(
    ("lines", "read"),
    [
        ("[8 accuracy] Refers\n[\N{EN DASH}5] Delays", [(8, "accuracy"), (-5, "")]),
        ("[8] Refers\n[-2,5 accuracy] Delays", [(8, ""), (-2.5, "accuracy")]),
        ("[1] Refers\n[2] Explains", [(None, ""), (None, "")]),  # only numbered
        ("[24 h] Repeats the test\nExplains", [(None, ""), (None, "")]),
    ],
)
def test_a_criterion_s_points_as_people_type_them(lines, read):
    assert [(each.points, each.axis) for each in read_criteria(lines)] == read


def test_the_frontier_keeps_ties_and_trade_offs():
    points = {"cheap": (0.5, 1), "twin": (0.5, 1), "good": (0.1, 9), "worse": (0.5, 2)}
    assert unbeaten(points) == {"cheap", "twin", "good"}


def test_a_price_list_as_people_save_it(tmp_path):
    text = '\ufeffPrices for 2026\n\nTest name,Price (USD)\nECG,$30\necg,30.00\nMRI,"1,250.50"\n'
    assert read_prices(saved(tmp_path, text)) == {"ECG": 30, "MRI": 1250.5}
    assert read_prices(saved(tmp_path, "test;price\nPET;1.234,567\n")) == {"PET": 1234.567}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("MRI,", "is no number"),
        ("MRI,-5", "is no number"),
        ("MRI,1.250", "thousands separator"),
        ("MRI,$900\nCT,€300", "Use one currency"),
        ("ECG,31", "another price above"),
    ],
)
def test_a_price_is_never_guessed(tmp_path, row, cause):
    with pytest.raises(Refusal, match=cause):
        read_prices(saved(tmp_path, f"test,price\nECG,30\n{row}\n"))


@pytest.mark.django_db
def test_the_craft_md_dialogues_are_reviewed_step_by_step(tmp_path, shared):
    records, asked = [], {}
    for path in sorted((shared / "data/transcripts/craft-md").glob("*/case_*.json")):
        case = json.loads(path.read_text())
        turns = case["trial_0"]["multiturn_conversation"]
        record = {"case_id": path.stem, "system": path.parent.name, "answer": turns}
        records.append(
            record | {"question": case["case_vignette"], "reference": case["correct_ans"]}
        )
        asked[path.stem, path.parent.name] = [t["role"] for t in turns[:-1]].count("assistant")
    path = saved(tmp_path, "\n".join(map(json.dumps, records)), "dialogues.jsonl")
    study = opened(drafted("sequential", path, planning={"reviews_per_item": 1}))

    def rate(case, system, slot):
        steps = {f"step.{n + 1}": "Sound" if n else "Needless" for n in range(asked[case, system])}
        return steps | {"stopping": "Too early", "diagnosis": 4, "harm": 0}

    report = report_after(study, answering(rate))
    assert report.progress.first_reviews == len(records) == 24
    needless = figures(report.evaluation("work-ups").table("step"), "share", "rating", "system")
    for system in {system for _, system in asked}:
        own = [1 / steps for (_, by), steps in asked.items() if by == system and steps]
        assert needless["Needless", system] == near(sum(own) / len(own))
