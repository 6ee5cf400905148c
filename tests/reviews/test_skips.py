import pytest

from adjudication.disputes.completion import complete_review
from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from reviews.models import Assignment, Review
from reviews.reviewing.skips import skip
from reviews.reviewing.submission import Outcome
from reviews.setup.launch import Team
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    coordinator,
    finish,
    join,
    known_as,
    open_study,
    reviewers,
    sign_in,
    take_next,
)

pytestmark = pytest.mark.django_db


def test_a_recognised_item_goes_to_someone_else_and_a_late_review_counts_nowhere():
    study = open_study(
        answer_file(12), team=Team(4), planning={"repeat_share": 1, "repeat_distance": 1}
    )
    handed = take_next(reviewers(study)[0])
    assert skip(handed, "recognised")
    assert skip(handed, "recognised")  # a double click
    assert complete_review(handed, {"pair-preference": ["a"]}) is Outcome.NOT_COUNTED
    finish(study, click("tie"))

    firsts = handed.item.assignments.filter(purpose="first", state="submitted")
    assert firsts.count() == 2
    assert {first.swapped for first in firsts} == {True, False}
    assert handed.reviewer not in [first.reviewer for first in firsts]
    assert not Assignment.objects.filter(repeat_of=handed).exists()
    assert Review.objects.filter(assignment=handed).count() == 1
    snapshot = take_snapshot(study, None)
    assert {rating.value for rating in snapshot.ratings} == {"tie"}
    assert (snapshot.study.skips, snapshot.disputes) == ({"recognised": 1}, ())


def test_a_recognised_answer_is_not_shown_to_that_reviewer_again():
    study = open_study(
        answer_file(2, SYSTEMS),
        team=Team(4),
        guess={"when": "end"},
        systems=known_as("An AI", "An AI", "A nurse"),
    )
    handed = take_next(reviewer := reviewers(study)[0])
    skip(handed, "recognised")
    finish(study, click("a"))
    shown = reviewer.assignments.exclude(opened_at=None).filter(item__case=handed.item.case)
    assert list(shown) == [handed]  # Of three answers, every pair holds one of those two.
    assert [guess.answer.case == handed.item.case for guess in reviewer.guesses.all()] == [False]


def test_a_submitted_review_cannot_be_handed_back():
    assignment = take_next(reviewers(open_study())[0])
    complete_review(assignment, {"pair-preference": ["a"]})
    assert not skip(assignment, "recognised")
    assert assignment.state == "submitted"


@pytest.mark.parametrize("handing_back", [1, 2])
def test_an_item_with_nobody_left_is_shown_and_goes_to_the_next_to_join(handing_back):
    study = open_study(answer_file(1))
    for reviewer in [r for r in reviewers(study) if r.assignments.exists()][:handing_back]:
        skip(take_next(reviewer), "recognised")
    finish(study, click("a"))
    progress = progress_of(study)
    assert (progress.items_stranded, progress.settled) == (1, 0)
    overview = sign_in(coordinator(study)).get(f"/studies/{study.slug}/").text
    assert "Nobody is left for 1 item, unless you invite another reviewer" in overview

    for name in ("Late 1", "Late 2"):
        join(study, name)
    finish(study, click("a"))
    progress = progress_of(study)
    assert (progress.blockers, progress.settled, progress.disputes) == ([], 1, 1)


@pytest.mark.parametrize(("reason", "kept"), [("specialty", 0), ("conflict", 0), ("faulty", 1)])
def test_a_skip_covers_the_whole_case_unless_only_the_item_is_faulty(reason, kept):
    study = open_study(answer_file(1, SYSTEMS))
    reviewer = reviewers(study)[0]
    join(study, "Spare")
    assert skip(take_next(reviewer), reason)
    assert reviewer.assignments.filter(state="waiting").count() == kept
    assert Assignment.objects.exclude(state="withdrawn").count() == 6
