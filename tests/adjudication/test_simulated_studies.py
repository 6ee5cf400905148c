"""Whole studies whose result is known beforehand, through the real plan, queue and report."""

from random import Random

import pytest

from adjudication.lifecycle.simulation import noisy_rater, simulate
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.blinding.decisions import release_answer
from cases.importing.pipeline import read_answers
from cases.membership.members import Role, add_member
from cases.models import Answer
from reviews.batches.creation import create_batch
from reviews.batches.stock import stock_of
from reviews.setup.launch import Team
from tests.support.studies import SYSTEMS, answer_file, close, key_holder, open_study, sweep

pytestmark = pytest.mark.django_db


def run(file, rater, form="pairwise", **planning):
    planning = {"repeat_share": 0.1} | planning
    study = open_study(file, form, Team(6, simulated=True), planning=planning)
    for answer in Answer.objects.filter(state="held"):
        release_answer(key_holder(study), answer.pk, answer.latest_id)
    if rest := len(stock_of(study).ready):
        create_batch(study, None, rest)
        sweep("reviews")
    simulate(study, rater, Random(1))
    close(study)
    return compute_report(take_snapshot(study, None))


def test_a_planted_ranking_is_recovered_from_200_real_cases(shared):
    file = read_answers(shared / "data/health-answers/answers.jsonl")
    ranking = [file.systems[n] for n in (3, 0, 4, 2, 1)]  # neither the file's order nor A to Z
    planted = dict(zip(ranking, (1, 0.5, 0, -0.5, -1), strict=True))
    report = run(
        file,
        noisy_rater(planted, 0.5, Random(2)),
        repeat_share=0,
        pairs="sample",
        review_budget=800,
    )

    assert (report.progress.cases, report.progress.first_reviews) == (200, 800)
    preference = report.question("preference")
    assert [system.name for system in preference.results.systems] == ranking
    for place, system in enumerate(preference.results.systems, 1):
        assert place - 1 <= system.rank[0] <= place <= system.rank[1] <= place + 1
    assert sum(preference.verdicts.values()) == 400
    disputed = preference.verdicts["majority"] + preference.verdicts["adjudication"]
    assert disputed == preference.agreement.items_with_disagreement > 0


def test_a_planted_ranking_is_recovered_from_rubric_scores():
    planted = dict(zip(SYSTEMS, (-1.5, 1.5, 0), strict=True))
    report = run(answer_file(15, SYSTEMS), noisy_rater(planted, 0.3, Random(3)), "rubric")
    ranked = [system.name for system in report.question("accuracy").results.systems]
    assert ranked == [SYSTEMS[1], SYSTEMS[2], SYSTEMS[0]]


def test_always_choosing_the_same_answer_gives_perfect_agreement_and_no_dispute():
    def same_answer(form, shown):
        a, b = (Random(str(answer)).random() for answer in shown)
        return {"pair-preference": ["a" if a > b else "b"]}

    report = run(answer_file(15, SYSTEMS), same_answer)
    preference = report.question("preference")
    for agreement in (preference.agreement, preference.self_consistency):
        assert (agreement.alpha.value, agreement.percent_agreement.value) == (1, 1)
    assert preference.agreement.pairable_items == preference.verdicts["agreement"] == 45
    assert report.disputes.disputed.count == 0


def test_always_clicking_left_gives_every_system_half_the_wins():
    report = run(answer_file(15, SYSTEMS), lambda form, shown: {"pair-preference": ["a"]})
    preference = report.question("preference")
    assert [system.win_share.value for system in preference.results.systems] == [0.5] * 3
    assert preference.results.winner is None
    assert preference.left_share.value == 1
    assert preference.self_consistency.percent_agreement.value == 0


def test_a_real_study_can_have_no_simulated_review():
    study = open_study()
    with pytest.raises(Refusal, match="marked as a simulation"):
        add_member(study, "Robot", Role.REVIEWER, simulated=True)
    with pytest.raises(Refusal, match="marked as a simulation"):
        simulate(study, lambda form, shown: {"pair-preference": ["a"]}, Random(0))
