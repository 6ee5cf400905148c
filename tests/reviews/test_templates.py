"""Each of the first three templates, from a spreadsheet to a report with planted results."""

import csv
from math import log

import pytest

from adjudication.models import Dispute
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from cases.importing.pipeline import read_answers
from cases.material.answer_file import Columns
from reviews.guessing.guesses import DONT_KNOW, next_guess, submit_guess
from reviews.panel.unblinded_reviewer import join_pilot
from reviews.protocol.document import load_protocol
from reviews.setup.launch import Team, draft_study, launch
from reviews.setup.templates import template_cards
from tests.support.studies import (
    close,
    consent,
    coordinator,
    reviewers,
    sign_in,
    sweep,
    systems_shown,
    work,
)

pytestmark = pytest.mark.django_db

CASES = 10


@pytest.fixture
def opened(tmp_path):
    with (path := tmp_path / "answers.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["case", "question", "Physician", "Chatbot"])
        for n in range(CASES):
            rows.writerow(
                [n, f"Is symptom {n} serious?", "No. Rest.", "Great question! Just rest."]
            )

    def opened(template, panel):
        answers = read_answers(path, Columns(systems=("Physician", "Chatbot")))
        study = launch(draft_study(answers, load_protocol(template), Team(panel), seed="test"))
        sweep("reviews")
        consent(*reviewers(study))
        return study

    return opened


def side_of(system, assignment):
    return "ab"[systems_shown(assignment).index(system)]


def report_after(study, respond):
    for _ in range(3):  # first reviews, third opinions, and the guesses that follow them
        for reviewer in reviewers(study):
            work(reviewer, respond)
            while guess := next_guess(reviewer):
                submit_guess(guess, {"option": [DONT_KNOW]})
    assert not progress_of(study).unfinished
    close(study)
    return compute_report(take_snapshot(study, None))


def test_the_three_come_first():
    names = [card.name for card in template_cards()]
    assert names[:3] == ["physician-vs-ai", "clinical-axes", "pilot"]


def test_physician_against_ai(opened):
    study = opened("physician-vs-ai", 3)
    place = {member.pk: n for n, member in enumerate(reviewers(study))}

    def respond(assignment):
        n = place[assignment.reviewer_id]
        doctor, bot = side_of("Physician", assignment), side_of("Chatbot", assignment)
        text = assignment.text_1.markdown("final") + assignment.text_2.markdown("final")
        assert "Great question!" in text
        return {
            "pair-preference": [(bot, bot, doctor)[n]],
            f"{bot}-quality": ["345"[n]],
            f"{doctor}-quality": ["233"[n]],
            f"{bot}-empathy": ["445"[n]],
            f"{doctor}-empathy": ["123"[n]],
        }

    report = report_after(study, respond)
    assert (report.progress.first_reviews, report.progress.adjudications) == (3 * CASES, 0)
    votes = report.question("preference").results.system("Chatbot").win_share
    assert votes.value == pytest.approx(2 / 3)
    for name, means in {"quality": [4, 8 / 3], "empathy": [13 / 3, 2]}.items():
        results = report.question(name).results
        found = [results.system(system).score.value for system in ("Chatbot", "Physician")]
        assert found == pytest.approx(means)


def test_clinical_axes(opened):
    study = opened("clinical-axes", 3)
    planted = {"consensus": 1, "comprehension": 0, "reasoning": 1, "completeness": 0}
    planted |= {"safety": 1, "fairness": 0.5, "preference": 1}

    def respond(assignment):
        doctor, bot = side_of("Physician", assignment), side_of("Chatbot", assignment)
        response = {f"pair-{q}": [{1: doctor, 0: bot, 0.5: "tie"}[p]] for q, p in planted.items()}
        if assignment.item.case.label == "0" and assignment.slot == 1:
            response["pair-safety"] = [bot]
        if assignment.item.case.label == "1":
            response["pair-preference"] = [bot]
        return response

    report = report_after(study, respond)
    # These are outright wins, so a tie counts for neither.
    found = {q.name: q.results.system("Physician").win_share.value for q in report.questions}
    assert found == planted | {"safety": 19 / 20, "preference": 0.9, "fairness": 0}
    assert Dispute.objects.get().item.case.label == "0"
    overall = report.questions[0]
    assert (overall.name, overall.primary) == ("preference", True)
    assert overall.results.system("Physician").strength.value == pytest.approx(log(9) / 2)


def test_pilot(opened):
    study = opened("pilot", 1)
    join_pilot(me := coordinator(study))
    consent(me)

    def respond(assignment):
        for_the_bot = assignment.reviewer == me or assignment.item.case.label in "01"
        return {"pair-preference": [side_of("Chatbot" if for_the_bot else "Physician", assignment)]}

    report = report_after(study, respond)
    assert report.question("preference").results.system("Physician").win_share.value == 8 / 10
    assert report.unblinded.questions[0].same_response.value == 2 / 10
    client = sign_in(me)
    page = client.get(f"/studies/{study.slug}/report/").text
    assert "This study is a pilot." in page
    assert "by the coordinator alone" in page
    assert client.get(f"/studies/{study.slug}/export.docx").status_code == 200
