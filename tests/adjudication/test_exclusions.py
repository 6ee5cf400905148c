from random import Random

import pytest

from adjudication.disputes.exclusions import exclude_reviewer, include_again
from adjudication.models import Verdict
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from reviews.models import Assignment
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.support.built_once import built_once
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    click,
    close,
    finish,
    join,
    open_study,
    reviewers,
    sweep,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


def counts(study):
    """Items with a verdict, and reviews. Progress and the report must have the same."""
    live, report = progress_of(study), compute_report(take_snapshot(study, None))
    told = report.progress
    assert (live.items, live.settled) == (told.items, told.finished)
    assert live.reviews_done == told.first_reviews + told.repeats + told.adjudications
    assert live.disputes == report.disputes.disputed.count
    assert live.disputes_open == told.disputed
    assert report.disputes.disputed.total == told.items - told.waiting
    return live.settled, live.reviews_done


@pytest.fixture
@built_once
def five_of_eight():
    study = open_study(answer_file(8))
    finish(study, click("tie"))
    member = next(each for each in reviewers(study) if each.assignments.count() == 5)
    exclude_reviewer(member, None, "Did not read.")
    sweep("reviews")
    return study, member


def test_their_finished_items_go_to_others(five_of_eight):
    study, _ = five_of_eight
    assert counts(study) == (3, 11)
    finish(study, click("tie"))
    assert counts(study) == (8, 16)
    close(study)
    assert_evidence_holds(study)
    assert compute_report(take_snapshot(study, None)).exclusions.reviews == 5


@pytest.mark.parametrize(("replaced", "reviews"), [(False, 16), (True, 21)])
def test_lifting_it_loses_no_review(five_of_eight, replaced, reviews):
    study, member = five_of_eight
    if replaced:
        finish(study, click("tie"))
    include_again(member, None)
    assert counts(study) == (8, reviews)
    assert not progress_of(study).unfinished
    close(study)
    assert_evidence_holds(study)


def test_an_excluded_third_expert_is_replaced_or_asked_for():
    study = open_study(answer_file(1))
    finish(study, lambda each: vote(each, "answer_2" if each.slot == 2 else "answer_1"))
    exclude_reviewer(Assignment.objects.get(slot=6).reviewer, None, "Did not read.")
    sweep("reviews")
    assert progress_of(study).blockers[0].remedy.startswith("Invite an adjudicator")
    work(join(study, "Late"), lambda each: vote(each, "answer_2"))
    assert Verdict.objects.get().value == "answer_2"


@pytest.mark.parametrize("seed", range(3))
def test_exclusions_at_any_moment_leave_verdicts_that_verify(seed):
    chance, planning = Random(seed), {"repeat_share": 0.3, "repeat_distance": 1}
    study = open_study(answer_file(5, SYSTEMS[:1]), "rubric", Team(5), planning=planning)

    def respond(_):
        return FINE_RUBRIC | {
            "a-accuracy": [chance.choice("144")],
            "a-harm": [chance.choice("00004")],
        }

    for _ in range(30):
        member, draw = chance.choice(reviewers(study)), chance.random()
        if draw < 0.15:
            exclude_reviewer(member, None, "So.")
        elif draw < 0.4:
            include_again(member, None)
        else:
            work(member, respond, limit=2)
        sweep("reviews")
    if seed % 2:
        for number in range(3):
            join(study, f"Late {number}")
        finish(study, respond)
        assert not progress_of(study).unfinished
    counts(study)
    close(study)
    assert_evidence_holds(study)
