"""Each template, from its example file to its report. The comments work out the figures."""

import json
import re
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from adjudication.models import Dispute
from annotate.errors import Refusal
from frontend.reporting.reports import as_page
from reviews.setup.templates import example_file
from reviews.showing.blinded import blinded_item
from tests.adjudication.evaluations.running import (
    answering,
    drafted,
    figures,
    measured,
    near,
    opened,
    report_after,
)
from tests.adjudication.exports.file_text import text_in
from tests.adjudication.report.test_first_page import first_page
from tests.conftest import ROOT
from tests.support.studies import coordinator, reviewers, sign_in, take_next

pytestmark = pytest.mark.django_db
ONE, TWO = "System one", "System two"


def page_of_report(study):
    return sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text


def test_criteria():
    met = {("1", ONE): [1, 2], ("2", ONE): [1], ("3", ONE): [1, 2]}
    met |= {("1", TWO): [3], ("2", TWO): [2, 3], ("3", TWO): [1]}

    def rate(case, system, slot):
        slip = (case, system, slot) == ("2", ONE, 1)  # The third expert overrules it.
        return {"met": [1, 2] if slip else met[case, system]}

    study = opened(drafted("criteria"))
    report = report_after(study, answering(rate))
    section = report.evaluation("criteria")
    # One: 14/14, 10/12 and 10/10. Two: -10/14, (2 - 9)/12 and 7/10, whose mean is below zero.
    one, two = (1 + 10 / 12 + 1) / 3, (-10 / 14 - 7 / 12 + 0.7) / 3
    assert figures(section.table("overall"), "score") == near({ONE: one, TWO: 0})
    unclipped = report.question("met.score").results
    assert [row.score.value for row in unclipped.systems] == near([one, two])
    assert unclipped.system(ONE).first_ratings_score.value == near((1 + 11 / 12 + 1) / 3)
    axes = figures(section.table("axes"), "score", "axis", "system")
    assert (axes["Communication", ONE], axes["Communication", TWO]) == (0, 1)  # case 2 alone
    assert figures(section.table("axes"), "cases", "axis", "system")["Completeness", ONE] == 2
    themes = figures(section.table("themes"), "score", "theme", "system")
    assert (themes["Emergency", ONE], themes["Self-care", TWO]) == near((10 / 12, 0.7))
    [contested] = report.contested.criteria
    assert (contested.case, contested.text) == ("2", "Gives the reason in plain words.")
    assert Dispute.objects.count() == 1
    assert "Only the mean is clipped" in page_of_report(study)
    assert "on a scale from 0 to 1" not in first_page(report)  # Its plot has a mean below zero.


def test_guideline():
    def rate(case, system, slot):
        fine = system == ONE or case == "3"
        omits = not fine or (case, system) == ("3", TWO)
        return {"omitted": ["no", "yes"][omits], "indicated": ["no", "yes"][fine]} | {
            "escalation": "no" if (case, system) == ("2", ONE) else "yes"
        }

    study = opened(drafted("guideline"))
    shown = {part.label for part in blinded_item(take_next(reviewers(study)[0])).case.parts}
    assert {"Guideline version", "Guideline population", "Guideline strength"} <= shown
    section = report_after(study, answering(rate)).evaluation("passing")
    assert figures(section.table("systems"), "share") == near({ONE: 2 / 3, TWO: 0})
    by_strength = figures(section.table("guidelinestrength"), "share", "value", "system")
    assert [table.name for table in section.tables[1:]] == ["guidelinename", "guidelinestrength"]
    assert (by_strength["Strong", ONE], by_strength["Conditional", ONE]) == (0.5, 1)


def test_a_guideline_study_needs_each_case_s_guideline():
    with pytest.raises(Refusal, match="“Guideline version”, but 3 of the cases have none"):
        drafted("guideline", example_file("harm"))


def test_harm():
    omission, commission = (
        "Omission: a needed action is missing",
        "Commission: it advises a harmful action",
    )
    faults = {("1", TWO): (3, commission, [2]), ("2", TWO): (4, omission, [1, 4])}
    faults["3", TWO] = (1, omission, [])

    def rate(case, system, slot):
        harm, source, errors = faults.get((case, system), (0, "", []))
        return {"harm": harm} | (
            {"likelihood": 2, "source": source, "errors": errors} if harm else {}
        )

    report = report_after(opened(drafted("harm")), answering(rate))
    [table] = report.evaluation("harm-sources").tables
    counts = {
        (row["system"], row["source"]): [row[f"severity_{n}"] for n in (1, 2, 3, 4)]
        for row in table.rows
    }
    assert (counts[TWO, omission], counts[TWO, commission]) == ([1, 0, 0, 1], [0, 0, 1, 0])
    assert not any(counts[ONE, omission] + counts[ONE, commission] + counts[TWO, "Both"])
    # 2 of 3 has a lower bound of 13.5%, above the 5% tolerated. 0 of 3 allows 63%.
    assert dict(report.safety.floors) == {ONE: "not_demonstrated", TWO: "fail"}
    kinds = {
        kind.label: dict(kind.by_system)[TWO].count for kind in report.safety.questions[0].kinds
    }
    assert kinds["Which errors does it make? False reassurance"] == 1
    assert measured(report) == {"safety"}


def test_reasoning():
    # By level from 0. System one's second case is right at level 3, and wrong at level 2.
    right = {("1", ONE): "1100", ("2", ONE): "1101", ("1", TWO): "1000", ("2", TWO): "1000"}

    def rate(case, system, slot):
        level = int(case[-2]) if "level" in case else 0
        correct = right[case[0], system][level] == "1"
        named = correct or (case, system) == ("1 (level 2)", ONE)
        others = ("differential", "grounding", "justification", "completeness", "plausibility")
        return dict.fromkeys(others, 3) | {
            "precision": 5 if correct else 2,
            "named": "yes" if named else "no",
            "communication": 4,
        }

    study = opened(drafted("reasoning"))
    report = report_after(study, answering(rate))
    section = report.evaluation("reasoning")
    accuracy = figures(section.table("levels"), "share", "system", "level")
    assert [accuracy[ONE, level] for level in range(4)] == [1, 1, 0, 0.5]
    gap = figures(section.table("levels"), "gap", "system", "level")
    assert (gap[ONE, 0], gap[TWO, 3]) == (0.75 - 1, 0.75 - 0.25)
    assert figures(section.table("sensitivity"), "sensitivity") == {ONE: 0.5, TWO: 1}
    assert figures(section.table("any_level"), "any_level") == {ONE: 1, TWO: 1}
    assert figures(section.table("any_level"), "improved") == near({ONE: 1 / 6, TWO: 0})
    assert figures(section.table("mismatch"), "of_wrong") == near({ONE: 1 / 3, TWO: 0})
    assert figures(section.table("mismatch"), "of_all") == near({ONE: 1 / 8, TWO: 0})
    changes = figures(report.evaluation("variants").tables[0], "change", "variant", "system")
    assert (changes["Masking level 1", ONE], changes["Masking level 2", ONE]) == (0, -1)
    # One states 95, 85, 60 and 50%, twice each, and passes 2, 2, 0 and 1 times.
    calibration = report.evaluation("confidence").table("calibration")
    assert figures(calibration, "error") == near({ONE: (0.1 + 0.3 + 1.2 + 0) / 8, TWO: 0.9 - 0.25})
    risk = figures(
        report.evaluation("confidence").table("risk_coverage"), "risk", "system", "least"
    )
    assert (risk[ONE, "85%"], risk[ONE, "60%"], risk[ONE, "50%"]) == near((0, 2 / 6, 3 / 8))
    assert measured(report) == {"task", "process", "uncertainty", "generalisation"}
    page = page_of_report(study)
    assert "MVR" not in page
    assert "A benchmark is not evidence of clinical safety." in page
    assert page.count(">not measured<") == 2


def test_sequential():
    kinds = {"Physician": "clinician", ONE: "model", TWO: "assisted"}
    draft = drafted("sequential", systems={name: {"kind": kind} for name, kind in kinds.items()})
    client = sign_in(coordinator(draft))
    prices = SimpleUploadedFile(
        "p.csv", b"Test;Price\nECG;30,00\nUrine dipstick;4\nCT of the chest;1.200,00\n"
    )
    terms = {"region": "Lisbon", "day": date(2026, 1, 1), "currency": "EUR"}
    assert (
        client.post(f"/studies/{draft.slug}/prices/", terms | {"file": prices}).status_code == 302
    )
    steps = {("1", "Physician"): 2, ("1", ONE): 3, ("2", "Physician"): 2, ("2", ONE): 2}

    def rate(case, system, slot):
        given = {f"step.{n + 1}": "Sound" for n in range(steps.get((case, system), 1))}
        if (case, system) == ("1", ONE):
            given |= {"step.1": "Needless", "step.3": "Repeated"}
        missed = (case, system) == ("1", TWO)
        given |= {"stopping": "At the right time", "harm": 4 * missed}
        return given | {"diagnosis": 1 if missed else 3 + min(slot, 2)}

    study = opened(draft)
    shown = blinded_item(take_next(reviewers(study)[0]))
    asked = [q.name for q in shown.form.questions if q.each_step]
    assert asked == [f"step.{part.step}" for part in shown.answers[0] if part.step] != []
    report = report_after(study, answering(rate))
    summary = re.sub("<[^>]*>", "", as_page(report).partition('id="flow"')[0])
    assert (
        f"Priced tests, mean EUR a case: {TWO}, at least 0; Physician, 17; {ONE}, at least 632. "
        f"On the frontier of accuracy, cost and harm: Physician. Not placed: {TWO}; {ONE}."
    ) in summary
    section = report.evaluation("work-ups")
    frontier = section.table("frontier")
    assert figures(frontier, "share") == {"Physician": 1, ONE: 1, TWO: 0.5}
    assert figures(frontier, "cost") == {"Physician": 17, ONE: (1200 + 30 + 30 + 4) / 2, TWO: 0}
    assert figures(frontier, "severe") == {"Physician": 0, ONE: 0, TWO: 0.5}
    assert figures(frontier, "frontier") == {
        "Physician": "Yes",
        ONE: "Not placed",
        TWO: "Not placed",
    }
    assert figures(frontier, "kind")[TWO] == "Clinician with a model"
    assert figures(section.table("unpriced"), "test") == {ONE: "Renal ultrasound"}
    rated = figures(section.table("step"), "share", "system", "rating")
    assert (rated[ONE, "Sound"], rated[ONE, "Repeated"]) == near(((1 / 3 + 1) / 2, 1 / 6))
    simulated = section.table("simulated")
    assert figures(simulated, "simulated") == {"Physician": 0, ONE: 1 / 5, TWO: None}
    assert figures(simulated, "without") == {"Physician": 1, ONE: 1, TWO: 1}  # case 2 alone
    exported = json.loads(b"".join(client.get(f"/studies/{study.slug}/export.json")))
    assert "work-ups" in [each["name"] for each in exported["evaluations"]]
    word = b"".join(client.get(f"/studies/{study.slug}/export.docx"))
    assert "Prices for Lisbon, as of 2026-01-01" in text_in(word)


@pytest.mark.parametrize(
    ("template", "primary", "groups"),
    [
        ("quality", "accuracy", {"task", "safety", "process"}),
        ("notes", "accurate", {"task", "safety", "process"}),
        ("lay", "helpful", {"task", "process"}),
    ],
)
def test_the_ready_forms(template, primary, groups):
    study = opened(drafted(template))
    usual = {"scale": 3, "yes_no": "no", "harm": 0}
    questions = study.forms.get().definition.questions

    def rate(case, system, slot):
        given = {q.name: usual[q.type] for q in questions if q.type != "text"}
        return given | {primary: 5 if system == ONE else 1 + int(case == "1")}

    report = report_after(study, answering(rate))
    cases = study.cases.count()
    results = report.question(primary).results
    assert [row.score.value for row in results.systems] == near([5, 1 + 1 / cases])
    assert measured(report) == groups
    assert ("members of the public" in page_of_report(study)) == (template == "lay")


def test_an_example_file_is_offered_as_excel_opens_it():
    client = sign_in(coordinator(drafted("harm")))
    assert 'href="/examples/harm.csv"' in client.get("/new-study/").text
    assert client.get("/examples/harm.csv").content.startswith("\ufeffcase_id,".encode())
    assert client.get("/examples/pairwise.csv").status_code == 404


def test_the_documented_form_is_one_file_that_runs(tmp_path):
    [text] = re.findall(
        r"```toml\n(.*?)```", (ROOT / "docs/reference/evaluations.md").read_text("utf-8"), re.S
    )
    (path := tmp_path / "triage.toml").write_text(text)
    study = opened(drafted(str(path), example_file("harm")))
    respond = answering(lambda case, *_: {"urgent_enough": "no" if case == "2" else "yes"})
    report = report_after(study, respond)
    assert figures(report.evaluation("passing").tables[0], "share") == near(
        {ONE: 2 / 3, TWO: 2 / 3}
    )
    assert measured(report) == {"task", "safety"}
