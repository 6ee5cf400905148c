from copy import deepcopy
from dataclasses import replace

import pytest

from adjudication.exports.report_docx import docx_of
from adjudication.exports.report_html import html_of
from adjudication.exports.report_json import json_of
from adjudication.exports.report_pdf import pdf_of
from adjudication.report import compute_report
from adjudication.report.plan.section import describe_plan
from adjudication.report.plan.topics import planned_in
from adjudication.report.sections.whole import whole_report
from adjudication.snapshot.build import snapshot_in_parts, take_snapshot
from adjudication.snapshot.tables import AmendmentRow
from reviews.protocol.document import load_protocol, template_names
from tests.adjudication.evaluations.running import drafted, opened
from tests.adjudication.exports.file_text import text_in
from tests.adjudication.report.studies import ACCURACY, NOON, Study
from tests.support.studies import (
    SYSTEMS,
    amend_with,
    answer_file,
    close,
    finish,
    open_study,
    protocol_file,
    systems_shown,
)

BETTER = {"name": "better", "label": "Better?", "type": "preference", "primary": True}
KINDER = {"name": "kinder", "label": "Kinder?", "type": "preference"}
CAUTION = "The primary questions were changed after the launch"


def page_of(report):
    return " ".join(html_of(whole_report(report)).split())


def checklist_entries(report):
    return {e.topic: (e.recorded, e.not_stated) for c in report.checklists for e in c.entries}


def prefer_the_first(assignment):
    """But for some ties: a system that never loses has no interval."""
    side = ["a" if systems_shown(assignment)[0] == SYSTEMS[0] else "b"]
    side = ["tie"] if assignment.item.case.number < 5 else side
    return {f"pair-{question.name}": side for question in assignment.shown_form.questions}


def stored(template, **sections):
    return protocol_file(template, **sections).protocol.model_dump(mode="json")


def amended(*protocols):
    rows = (AmendmentRow(number, NOON, "Why.", ()) for number in range(1, len(protocols)))
    return replace(Study(ACCURACY).snapshot(), protocols=protocols, amendments=tuple(rows))


@pytest.mark.django_db
def test_a_question_that_is_made_primary_later_names_no_winner():
    file = answer_file(16, fields={n: {"sex": "FM"[n % 2], "ward": "AB"[n < 8]} for n in range(16)})
    study = open_study(file, form={"questions": [BETTER, KINDER]}, analysis={"subgroups": ["sex"]})
    launched = deepcopy(study.protocol)
    amend_with(study, planning={"absent_hours": 24})
    between = deepcopy(study.protocol)
    new = {"name": "safer", "label": "Safer?", "type": "preference"}
    switched = [BETTER | {"primary": False}, KINDER | {"primary": True}, new]
    amend_with(study, form={"questions": switched})
    finish(study, prefer_the_first)
    close(study)

    snapshot = take_snapshot(study, None)
    assert snapshot.protocols == (launched, between, study.protocol)
    with snapshot_in_parts(study, None) as parts:
        assert [part.protocols for part in parts] == [()]
    report = compute_report(snapshot)
    assert "items_a_sitting" not in json_of(report)
    winners = {question.name: question.results.winner for question in report.questions}
    assert winners == {"better": SYSTEMS[0], "kinder": None, "safer": None}
    assert [(row.topic, row.what, row.amendment) for row in report.plan.exploratory] == [
        ("Other questions", "“Kinder?”", None),
        ("Other subgroups", "“ward”", None),
        ("Questions added or changed", "“Safer?”", 2),
        ("Made primary after the launch", "“Kinder?”", 2),
    ]
    assert [[(c.setting, c.how) for c in a.changes] for a in report.plan.amendments] == [
        [("planning.absent_hours", "from 48 to 24")],
        [
            ("form.questions.better.primary", "from true to false"),
            ("form.questions.kinder.primary", "from false to true"),
            ("form.questions.safer", "added"),
        ],
    ]
    page = page_of(report)
    assert f"{CAUTION},</strong> by amendment 2." in page.partition("Main findings")[0]
    assert page.count("<q>sex</q> (pre-specified)") == 2
    assert page.count("<q>sex</q> (exploratory)") == 1


@pytest.mark.django_db
def test_a_reworded_primary_question_is_exploratory_and_other_amendments_raise_no_caution():
    study = open_study(answer_file(1), form={"questions": [BETTER, KINDER]})
    amend_with(study, form={"questions": [BETTER, KINDER | {"label": "Warmer?"}]})
    assert CAUTION not in page_of(compute_report(take_snapshot(study, None)))
    amend_with(study, form={"questions": [BETTER | {"help": "Shorter is better."}]})
    report = compute_report(take_snapshot(study, None))
    assert [question.name for question in report.questions if question.primary] == ["better"]
    assert report.plan.primary_amended_by == (2,)


@pytest.mark.django_db
def test_cards_and_snapshots_reach_every_format_and_fill_the_checklists():
    snapshot = {"version": "z-1", "prompt": "#Be <i>brief</i>", "temperature": 0}
    study = open_study(
        answer_file(2),
        systems={SYSTEMS[0]: snapshot | {"date": "2026-03-01"}},
        cards={"data": {"ethics": "REC <b>12</b>"}},
        registration={"sample_size": 50, "stopping_rule": "At fifty"},
    )
    amend_with(study, cards={"data": {"ethics": "REC 13", "period": "2024"}})
    sealed = checklist_entries(compute_report(take_snapshot(study, None)))
    assert "sealed until unblinding" in sealed["5. Prompts"][0]
    close(study)
    report = compute_report(take_snapshot(study, None))

    entries = checklist_entries(report)
    assert entries["13. Ethical approval"] == (
        "Ethics approval (amendment 1): REC 13.",
        "authorisation",
    )
    assert entries["6a. The models"] == (
        f"Versions: {SYSTEMS[0]}, z-1.",
        f"versions of {SYSTEMS[1]}; training cut-offs",
    )
    assert f"Temperatures: {SYSTEMS[0]}, 0.0." in entries["6c. How text was generated"][0]
    assert entries["5e. Missing data"][0] == ""
    blocks = whole_report(report)
    for write in (pdf_of, docx_of):
        text = "".join(text_in(write(blocks, simulated=False)).split())
        text = text.replace("&lt;", "<").replace("&gt;", ">")
        for said in ("#Be<i>brief</i>", "REC<b>12</b>", "1March2026", "Reached:0cases", "Atfifty"):
            assert said in text


@pytest.mark.django_db
def test_a_reference_standard_has_cards_and_no_systems():
    study = opened(drafted("reference", cards={"data": {"source": "Ward 7"}}))
    close(study)
    report = compute_report(take_snapshot(study, None))
    page = page_of(report)
    assert "Ward 7" in page
    assert "snapshots" not in page
    assert "Comparisons" not in [row.topic for row in report.plan.planned]
    assert checklist_entries(report)["6a. The models"] == ("The study has no systems.", "")


def test_the_plan_stays_as_launched_and_each_later_setting_is_exploratory():
    margins = {"margins": {"acceptable": 0.05}}
    exercise = {"use": "check", "question": "Why?", "answers": ["A check’s secret answer."]}
    snapshot = amended(
        stored("rubric", analysis=margins | {"harm_tolerance": 0.01}),
        stored("rubric", analysis=margins | {"harm_tolerance": 0.05, "weights": {"accuracy": 2}}),
        stored(
            "rubric",
            analysis=margins | {"harm_tolerance": 0.1, "weights": {"accuracy": 2}},
            training={"exercises": [exercise | {"expected": {"accuracy": 4}}]},
        ),
    )
    plan = describe_plan(snapshot, snapshot)
    planned = {row.topic: (row.at_launch, row.amended_by) for row in plan.planned}
    assert planned["Harm tolerance"] == ("Severe harm in at most 1% of cases", (1, 2))
    assert planned["Non-inferiority margins"][0].endswith(": 5 percentage points")
    assert "Weights" not in planned
    assert [(r.topic, r.amendment, "figures follow" in r.what) for r in plan.exploratory] == [
        ("Harm tolerance", 1, False),
        ("Weights", 1, True),
        ("Harm tolerance", 2, True),
    ]
    assert "training.exercises" in str(plan)
    assert "secret answer" not in str(plan)


def test_what_happened_stands_beside_the_rules():
    study = Study(ACCURACY)
    for case, reviewer in {"c1": "kept", "c2": "kept", "c3": "gone"}.items():
        study.review(study.item(case, "A", group="one patient"), reviewer, accuracy=3)
    study.item("c4", "A", state="waiting")
    study.reviewer("gone", excluded_because="Too fast.")
    snapshot = study.snapshot(early_lock_reason="No money.", items_annulled=2)
    report = compute_report(replace(snapshot, protocols=(stored("rubric"),)))
    assert {row.topic: row.happened for row in report.plan.planned if row.happened} == {
        "Sample size": "Reached: 2 cases with a review that counts, in 1 independent group.",
        "Exclusion rules": "1 reviewer excluded, 2 items annulled.",
        "Stopping rule": "The study was locked with work unfinished: “No money.”",
    }


def test_every_setting_of_a_template_that_decides_a_result_is_in_its_plan():
    titles = {"passes": "Passing", "good_from": "What counts as good", "weights": "Weights"}
    titles |= {"reasoning": "Measures of reasoning", "harm_source": "Sources of harm"}
    for template in template_names():
        protocol = load_protocol(template).protocol.model_dump(mode="json")
        stated = {topic.title for topic, words in planned_in(protocol).items() if words}
        assert {t for name, t in titles.items() if protocol["analysis"][name]} <= stated
        assert ("Exam marks" in stated) == (template == "exam")
