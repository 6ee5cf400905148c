"""AgentClinic's 30 cases, from the file to the report. The reviews are simulated."""

import json
from datetime import date

import pytest
import tomli_w
from django.core.management import call_command

from adjudication.evidence.verifying import verify
from adjudication.report.compute import compute_report
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.withholding import without_text_of
from cases.models import Answer, Study
from frontend.reporting.downloads import write_download
from frontend.reporting.reports import as_page
from reviews.forms.fields import fields_of
from reviews.setup.drafting import change_settings
from reviews.setup.launch import launch
from tests.frontend.api.calls import Program
from tests.reviews.collecting.studies import FREE, collect, draft_of, questions
from tests.reviews.encounters.clinic import ask, diagnose, draft, listed, order, playing
from tests.support.studies import close, consent, finish, key_holder, reviewers, sweep

pytestmark = pytest.mark.django_db

PRICES = {"Complete blood count": 20, "ECG": 50, "MRI of the brain": 500}


def reviewed(study, respond):
    study = launch(study)
    sweep("reviews")
    consent(*reviewers(study))
    finish(study, respond)
    close(study)
    return study


def judge(assignment):
    is_right = "common cold" not in assignment.item.answer_1.released.markdown("final")
    firsts = {f.name: [f.question.choices[0].value] for f in fields_of(assignment.shown_form)[:-1]}
    return {name: [str(v) for v in own] for name, own in firsts.items()} | {
        "a-diagnosis": ["5" if is_right else "1"]
    }


def test_two_scripted_systems_get_the_costs_and_accuracy_that_are_worked_out_by_hand(
    endpoint, shared, data_folder, tmp_path
):
    path = shared / "data/transcripts/agentclinic_medqa.jsonl"
    given = [json.loads(line)["OSCE_Examination"] for line in path.read_text().splitlines()]
    references = [case["Correct_Diagnosis"] for case in given]
    prices = {"region": "Here", "date": date(2027, 1, 1), "currency": "EUR", "tests": PRICES}
    sections = {"analysis": {"prices": prices}, "planning": {"reviews_per_item": 1}}
    study = draft_of(questions(0), "sequential", **sections)
    call_command("add", study.slug, str(path), "--questions-only")

    def doctor(script):
        def move(asked):
            opening, *rest = asked.body["messages"]
            n = next(
                n for n, c in enumerate(given) if c["Objective_for_Doctor"] in opening["content"]
            )
            return script(n)[len(rest) // 2]

        return move

    def ending(n, is_right):
        return diagnose(references[n] if is_right else "A common cold")

    playing(
        endpoint,
        birch=doctor(lambda n: [ask("Why?"), order("vitals"), order("CBC"), ending(n, n < 24)]),
        cedar=doctor(
            lambda n: [order("EKG"), *[order("head MRI")] * (n % 3 == 0), ending(n, n % 2)]
        ),
    )
    systems = {name: FREE | {"model": name.lower()} for name in ("Birch", "Cedar")}
    document = {"systems": systems, "encounter": {"patient": FREE | {"model": "patient"}}}
    (tmp_path / "list.toml").write_text(tomli_w.dumps(document))
    call_command("collect", study.slug, "--list", str(tmp_path / "list.toml"), "--yes")

    sent = json.dumps([asked.body for asked in endpoint.asked], ensure_ascii=False).casefold()
    assert len(endpoint.asked) == 30 * (4 + 1) + 30 * 2 + 10
    assert [name for name in references if name.casefold() in sent] == []
    assert set(Answer.objects.values_list("state", flat=True)) == {"ready"}

    study = reviewed(study, judge)
    begun = Program(key_holder(study)).post(f"studies/{study.slug}/simulator-check", {"turns": 8})
    check = Study.objects.get(slug=begun["slug"])
    change_settings(check, None, {"planning": {"reviews_per_item": 1, "repeat_share": 0}})
    unfaithful = {"a-faithful": ["no"], "a-fault": ["It contradicts the case"]}
    reviewed(check, lambda a: unfaithful if a.item.case.number <= 2 else {"a-faithful": ["yes"]})

    report = compute_report(take_snapshot(study, None))
    frontier = report.evaluation("work-ups").table("frontier").rows
    assert [(r["system"], r["share"].value, r["cost"].value, r["frontier"]) for r in frontier] == [
        ("Birch", pytest.approx(24 / 30), pytest.approx(20), "Yes"),
        ("Cedar", pytest.approx(15 / 30), pytest.approx(50 + 500 * 10 / 30), "No"),
    ]
    encounters = report.evaluation("encounters")
    assert [row["turns"] for row in encounters.table("turns").rows] == [3, 1]
    assert f"clinicians rated 6 of 8 sampled turns faithful in {check.slug}" in encounters.lead
    write_download("bundle", study.pk, None, tmp_path / "b.zip")
    assert list(verify(tmp_path / "b.zip", as_page))


def test_costs_survive_the_blinding_and_a_later_price_list(endpoint):
    study = listed(draft(prices=None), "Birch", "Cedar")
    study.blinding_rules.create(phrase="Lipase", replacement="Enzyme")
    orders = map(order, ("lipase", "cbc", "abdominal exam", "vitals", "all tests", "lipase"))
    playing(endpoint, birch=[*orders, diagnose("Colic")], cedar=[diagnose("Colic")])
    collect(study)
    tests = {"Serum lipase": 15, "Full blood count": 10, "Examination of the abdomen": 7}
    prices = {"region": "Here", "date": date(2027, 1, 1), "currency": "EUR", "tests": tests}
    planning = {"reviews_per_item": 1, "repeat_share": 0}
    change_settings(study, None, {"analysis": {"prices": prices}, "planning": planning})
    sweep("cases")
    assert "Enzyme" in str([*Answer.objects.values_list("released__parts")])
    snapshot = take_snapshot(reviewed(study, judge), None)
    for shown in (snapshot, without_text_of(snapshot, [row.case for row in snapshot.items])):
        frontier = compute_report(shown).evaluation("work-ups").table("frontier").rows
        assert [(r["system"], r["cost"].value, r["frontier"]) for r in frontier] == [
            ("Cedar", 0, "Yes"),
            ("Birch", 15 + 10 + 7, "No"),
        ]
