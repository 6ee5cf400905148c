"""From collected answers and verdicts to the report."""

import csv
import json

import pytest

from adjudication.external.judges.ratings_csv import judge_rating_lines
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.blinding.inspection import list_answers, side_by_side
from cases.material.answer_file import AnswerFile, CaseRow
from cases.models import Answer
from cases.protocol import SystemFacts
from reviews.collecting.judge_form import closed_fields, read_ratings
from reviews.models.respondent_kinds import Kind
from reviews.setup.drafting import describe_systems
from tests.adjudication.evaluations.running import figures, opened, report_after
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.adjudication.report.test_first_page import first_page
from tests.adjudication.report.test_plan import page_of
from tests.reviews.collecting.endpoint import completion, error
from tests.reviews.collecting.studies import collect, draft_of, listing, questions
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    click,
    close,
    key_holder,
    open_study,
    prefer,
    protocol_file,
    sign_in,
)

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("peeks", [False, True])
def test_the_report_says_whether_anyone_opened_an_original(endpoint, peeks):
    endpoint.in_turn(completion("Take", "length", model="m-2026-02"))
    collect(study := listing(draft_of(questions(2)), "One", "Two", prompt="Be brief."))
    with pytest.raises(Refusal, match="how it was asked"):
        describe_systems(study, None, {"One": SystemFacts(prompt="Be wrong.")})
    describe_systems(study, None, {"One": SystemFacts(baseline=True)})
    study = opened(study)
    for _ in range(2 * peeks):
        side_by_side(key_holder(study), Answer.objects.first().pk)
    report = report_after(study, click("tie"))
    side_by_side(key_holder(study), Answer.objects.last().pk)
    page = page_of(compute_report(take_snapshot(study, None)))
    assert ("collected all 4 answers. Nobody opened an original before unblinding" in page) != peeks
    assert ("opened 1 original before unblinding" in page) == peeks
    assert ("The coordinator was not blind" in page) == peeks
    assert [system.prompt for system in report.plan.systems] == ["Be brief."] * 2
    section = report.evaluation("collection")
    assert sorted(figures(section.table("outcomes"), "cut_off").values()) == [0, 1]
    assert "More than one model version replied" in section.lead
    assert figures(report.evaluation("resources").table("means"), "tokens") == {
        "One": 120,
        "Two": 120,
    }


def test_browsing_the_blinded_answers_is_a_look_too(endpoint):
    collect(study := listing(draft_of(questions(2)), "One", "Two"))
    list_answers(key_holder(study := opened(study)))
    page = page_of(compute_report(take_snapshot(study, None)))
    assert "can hint at sources" in page
    assert "The coordinator was not blind" in page


@pytest.mark.parametrize("sent", [False, True])
def test_the_report_says_whether_hidden_cases_left_the_server(endpoint, sent):
    study = draft_of(questions(2, fields={0: {"split": "hidden"}}))
    collect(listing(study, "One", "Two"), with_hidden=sent)
    lineage = sign_in(key_holder(study)).get(f"/studies/{study.slug}/lineage/").text
    assert ("asked about 1 hidden case" in lineage) == sent
    page = page_of(report_after(opened(study), click("tie")))
    assert ("asked about 1 hidden case" in page) == sent


def test_a_case_that_is_hidden_after_it_was_sent_counts_as_sent(endpoint):
    collect(study := listing(draft_of(questions(2)), "One", "Two"))
    study.cases.update(split="hidden")
    assert "asked about 2 hidden cases" in page_of(report_after(opened(study), click("tie")))


def test_answers_from_a_file_are_never_called_unseen():
    close(study := open_study(answer_file(1)))
    handling = compute_report(take_snapshot(study, None)).handling
    assert not handling.untouched
    assert "Whoever prepared the files could have seen 2 answers" in handling.says


def test_in_an_exam_a_failed_call_is_missing_and_not_wrong(endpoint):
    asked = "Question {}?\nA. Rest\nB. Surgery"
    cases = [CaseRow(f"q{n}", asked.format(n), f"q{n}", {"reference": "A"}, ()) for n in range(3)]
    study = draft_of(AnswerFile(tuple(cases), (), (), ()), "exam")

    def reply(asked):
        given = {("one", "1"): error(400, param="messages"), ("two", "2"): completion("Answer: B")}
        return given.get((asked.body["model"], asked.text[9]), completion("Answer: A"))

    endpoint.reply = reply
    assert collect(listing(study, "One", "Two")).faults == [
        "One, 1 failed: The endpoint refused the request (400, messages)."
    ]
    close(study := opened(study))
    assert_evidence_holds(study)
    report = compute_report(take_snapshot(study, None))
    exam = report.evaluation("exam")
    assert figures(exam.table("leaderboard"), "accuracy") == {"One": 1, "Two": 0.5}
    assert "2 scored, 1 left out since" in exam.lead
    assert figures(report.evaluation("collection").table("outcomes"), "missing") == {
        "One": 1,
        "Two": 0,
    }


def test_a_system_that_sat_part_of_an_exam_shortens_it_for_no_other(endpoint):
    asked = "Question {}?\nA. Rest\nB. Surgery"
    cases = [CaseRow(f"q{n}", asked.format(n), f"q{n}", {"reference": "A"}, ()) for n in range(6)]
    study = draft_of(AnswerFile(tuple(cases), (), (), ()), "exam")
    late = {"0": completion("Answer: A"), "1": completion("Answer: B")}
    endpoint.reply = lambda asked: (
        late.get(asked.text[9], error(400)) if asked.body["model"] == "late" else late["0"]
    )
    collect(listing(study, "One", "Late"))
    close(study := opened(study))
    report = compute_report(take_snapshot(study, None))
    assert "This leaves out 1 system that sat only part of the exam." in first_page(report)
    exam = report.evaluation("exam")
    assert figures(exam.table("leaderboard"), "score") == {"One": 18}
    assert figures(exam.table("apart"), "accuracy") == {"Late": 0.5}


@pytest.mark.parametrize("given", [{"1": False, "2": False}, "12", ""])
def test_a_judge_s_checklist_is_a_list_or_unreadable(given):
    form = protocol_file("criteria").protocol.form.with_criteria(["Rest", "Fluids"])
    fields = [field for field in closed_fields(form) if field.question.is_checklist]
    assert read_ratings(fields, json.dumps({field.name: ["1"] for field in fields}))
    assert read_ratings(fields, json.dumps({field.name: given for field in fields})) is None


def test_a_judge_s_reply_may_come_in_a_fence_and_unreadable_ones_are_counted(endpoint):
    study = listing(open_study(answer_file(1)), "J", section="judges", prompt="J", temperature=None)
    endpoint.in_turn(completion('```json\n{"pair-preference": "a"}\n```'), completion("The first."))
    assert collect(study, Kind.JUDGES).unreadable == 1
    close(study)
    assert "Not set" in str(compute_report(take_snapshot(study, None)).evaluations)


def filled_in(asked, **given):
    """The first of each field's options, apart from those given."""
    shapes = asked.body["response_format"]["json_schema"]["schema"]["properties"]
    first = {name: shape["enum"][0] if "enum" in shape else [] for name, shape in shapes.items()}
    return completion(json.dumps(first | given))


def test_a_judge_sees_each_pair_blinded_in_both_orders(endpoint):
    texts = {(0, 0): f"As {SYSTEMS[0]}, I advise rest."}
    study = listing(open_study(answer_file(3, texts=texts)), "J", section="judges", prompt="Judge.")
    endpoint.reply = lambda asked: filled_in(asked, **{"pair-preference": "a"})
    assert collect(study, Kind.JUDGES).outcomes == "6 answered"
    shown = [json.JSONDecoder().raw_decode(asked.text)[0] for asked in endpoint.asked]
    orders = {(each["Case"], each["Answer A"], each["Answer B"]) for each in shown}
    assert len(orders) == 6
    assert orders == {(case, b, a) for case, a, b in orders}
    assert "CANARY" not in str([asked.body for asked in endpoint.asked])
    judges = report_after(study, prefer(SYSTEMS[0])).evaluation("judges")
    assert figures(judges.table("agreement_1"), "same", "who")["Judge and experts",] == 0.5
    same = figures(judges.table("agreement_1"), "same", "who")
    assert same["The judge, and itself with the answers swapped",] == 0
    biases = figures(judges.table("bias_1"), "value", "what")
    assert biases["The answer that the judge saw first",] == 0.5


def test_an_unreadable_verdict_is_counted_and_never_scored(endpoint):
    study = open_study(answer_file(6, SYSTEMS[:1]), "rubric", analysis={"passes": ["acceptable"]})
    listing(study, "J", section="judges", prompt="Judge.")

    def reply(asked):
        passing = filled_in(asked, **{"a-acceptable": "yes"})
        return [
            passing,
            filled_in(asked, **{"a-acceptable": "no"}),
            filled_in(asked, **{"a-acceptable": "yes", "a-accuracy": "9"}),
            completion("It looks fine to me."),
            completion(passing[1]["choices"][0]["message"]["content"], "length"),
            error(400),
        ][int(asked.text.partition("complaint ")[2][0])]

    endpoint.reply = reply
    collect(study, Kind.JUDGES)
    endpoint.reply = lambda asked: filled_in(asked, **{"a-acceptable": "yes"})
    assert collect(study, Kind.JUDGES).outcomes == "1 answered"
    with pytest.raises(Refusal, match="after unblinding"):
        judge_rating_lines(study, None)
    judges = report_after(study, lambda _: FINE_RUBRIC).evaluation("judges")
    frozen = figures(judges.table("frozen_1"), "value", "what")
    assert (frozen["Verdicts",], frozen["Unreadable, and never scored",]) == (6, 3)
    rates = figures(judges.table("rates_1"), "value", "what")
    assert (rates["Both pass it",], rates["Experts pass it, and the judge fails it",]) == (2, 1)
    rows = csv.DictReader(judge_rating_lines(study, None))
    said = {row["case"][-1]: row["value"] for row in rows if row["question"] == "acceptable"}
    assert said == {"0": "yes", "1": "no", "5": "yes"}
