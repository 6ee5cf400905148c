import pytest

from adjudication.completion import complete_review
from adjudication.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from cases.members import Role, add_member
from reviews.launch import Team
from reviews.models import Review
from reviews.submission import Outcome, hand_back_as_recognised
from tests.studies import (
    SYSTEMS,
    answer_file,
    click,
    finish,
    open_study,
    reviewers,
    sweep,
    take_next,
)

pytestmark = pytest.mark.django_db


def test_a_recognised_item_goes_to_someone_else_and_a_late_review_counts_nowhere():
    study = open_study(
        answer_file(12), team=Team(4), planning={"repeat_share": 1, "repeat_distance": 1}
    )
    handed = take_next(reviewers(study)[0])
    assert hand_back_as_recognised(handed)
    assert hand_back_as_recognised(handed)  # a double click
    assert complete_review(handed, {"pair-preference": ["a"]}) is Outcome.NOT_COUNTED
    finish(study, click("tie"))

    firsts = handed.item.assignments.filter(purpose="first", state="submitted")
    assert firsts.count() == 2
    assert {first.swapped for first in firsts} == {True, False}
    assert handed.reviewer not in [first.reviewer for first in firsts]
    assert handed.repeat.opened_at is None
    assert Review.objects.filter(assignment=handed).count() == 1
    snapshot = take_snapshot(study, None)
    assert {rating.value for rating in snapshot.ratings} == {"tie"}
    assert (snapshot.study.sources_recognised, snapshot.disputes) == (1, ())


def test_a_recognised_answer_is_not_shown_to_that_reviewer_again():
    study = open_study(answer_file(2, SYSTEMS), team=Team(4), guess={"when": "end"})
    handed = take_next(reviewer := reviewers(study)[0])
    hand_back_as_recognised(handed)
    finish(study, click("a"))
    shown = reviewer.assignments.exclude(opened_at=None).filter(item__case=handed.item.case)
    assert list(shown) == [handed]  # Of three answers, every pair holds one of those two.
    assert [guess.answer.case == handed.item.case for guess in reviewer.guesses.all()] == [False]


def test_a_submitted_review_cannot_be_handed_back():
    assignment = take_next(reviewers(open_study())[0])
    complete_review(assignment, {"pair-preference": ["a"]})
    assert not hand_back_as_recognised(assignment)
    assert assignment.state == "submitted"


@pytest.mark.parametrize("handing_back", [1, 2])
def test_an_item_with_nobody_left_is_shown_and_goes_to_the_next_to_join(handing_back):
    study = open_study(answer_file(1))
    for reviewer in [r for r in reviewers(study) if r.assignments.exists()][:handing_back]:
        hand_back_as_recognised(take_next(reviewer))
    finish(study, click("a"))
    progress = progress_of(study)
    assert (progress.unstaffed_items, progress.settled) == (1, 0)

    for name in ("Late 1", "Late 2"):
        add_member(study, name, Role.ADJUDICATOR)
    sweep("reviews", "adjudication")
    finish(study, click("a"))
    progress = progress_of(study)
    assert (progress.unstaffed_items, progress.settled, progress.disputes) == (0, 1, 1)
