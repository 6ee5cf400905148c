from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest

from adjudication.disputes.completion import complete_review
from adjudication.monitoring.progress import progress_of
from reviews.batches.steering import set_deadline
from reviews.models import Assignment, Item, Review
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, ToConsent, ToReview, Wait
from reviews.reviewing.submission import Outcome
from reviews.setup.launch import Team
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    at_random,
    click,
    consent,
    join,
    known_as,
    open_study,
    reviewers,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db
LAUNCH = datetime(2030, 3, 4, 12, tzinfo=UTC)


@pytest.fixture(autouse=True)
def _stopped_clock(time_machine):
    time_machine.move_to(LAUNCH, tick=False)


def all_work(present, respond):
    while sum(len(work(member, respond, limit=3)) for member in present):
        pass


def test_with_five_invited_and_three_ever_signing_in_all_work_gets_done(time_machine):
    repeats = {"repeat_share": 0.1}
    study = open_study(answer_file(10, SYSTEMS), team=Team(5), consenting=False, planning=repeats)
    # With no ties there is no second stage, which would bar its adjudicator from the case.
    present, respond = reviewers(study)[:3], at_random(options=("a", "b"))
    assert next_step(present[0]) == ToConsent()
    consent(*present)
    all_work(present, respond)
    assert next_step(present[0]) == Wait(Idle.COLLEAGUES, LAUNCH + timedelta(hours=48), True)

    time_machine.shift(timedelta(hours=48, seconds=1))
    assert "Reviewer 4, Reviewer 5" in progress_of(study, with_names=True).blockers[0].what
    all_work(present, respond)
    progress = progress_of(study)
    assert (progress.unfinished, progress.blockers, progress.settled) == ({}, [], 30)
    assert progress.disputes > 0
    assert set(Counter(Assignment.objects.firsts().values_list("item")).values()) == {2}


def test_an_idle_reviewer_can_ask_for_the_work_of_those_who_have_not_joined():
    study = open_study(answer_file(10), team=Team(4), consenting=False)
    keen, colleague, *_ = reviewers(study)
    consent(keen, colleague)
    work(keen, click("tie"))
    assert isinstance(next_step(keen, volunteering=True), ToReview)
    assert keen.assignments.count() > colleague.assignments.count() == 5


def test_a_late_submission_on_a_moved_slot_is_kept_and_is_no_extra_first_review(time_machine):
    study = open_study(answer_file(4), team=Team(4))
    absent, *present = reviewers(study)
    left_open = take_next(absent)
    time_machine.shift(timedelta(hours=49))
    all_work(present, click("tie"))
    assert not Item.objects.filter(verdicts=None).exists()

    assert complete_review(left_open, {"pair-preference": ["a"]}) is Outcome.NOT_COUNTED
    assert Review.objects.filter(assignment=left_open).count() == 1
    assert left_open.item.assignments.counted().count() == 2
    assert left_open.item.verdicts.get().value == "tie"


def test_the_work_of_someone_who_is_working_stays_theirs_until_the_deadline(time_machine):
    study = open_study(answer_file(10), team=Team(4))
    set_deadline(study.batches.get(), None, date(2030, 3, 5))
    quick, *others = reviewers(study)
    assert len(work(quick, click("tie"))) == 5
    time_machine.shift(timedelta(hours=47))  # 23:00 on the 5th, in the last zone
    for other in others:
        work(other, click("tie"), limit=1)
    assert not work(quick, click("tie"))
    time_machine.shift(timedelta(hours=2))
    assert work(quick, click("tie"))


def test_a_late_reviewer_gets_an_even_share_of_what_is_not_begun():
    study = open_study(answer_file(12))
    work(join(study, "Late"), click("tie"))
    assert [member.assignments.count() for member in reviewers(study)] == [6] * 4


def test_a_repeat_waits_for_its_hours_and_the_reviewer_is_told_when(time_machine):
    planning = {"repeat_share": 1, "repeat_distance": 0, "repeat_hours": 24}
    reviewer = reviewers(open_study(answer_file(3), planning=planning))[0]
    assert [done.purpose for done in work(reviewer, click("tie"))] == ["first"] * 2
    assert next_step(reviewer) == Wait(Idle.SCHEDULED, LAUNCH + timedelta(hours=24))
    time_machine.shift(timedelta(hours=24))
    assert [done.purpose for done in work(reviewer, click("tie"))] == ["repeat"] * 2


def test_someone_who_comes_back_keeps_the_item_that_they_open(time_machine):
    study = open_study(answer_file(1), team=Team(4))
    time_machine.move_to(LAUNCH + timedelta(hours=49), tick=True)
    opened = take_next(Assignment.objects.first().reviewer)
    all_work([member for member in reviewers(study) if member != opened.reviewer], click("tie"))
    assert complete_review(opened, {"pair-preference": ["tie"]}) is Outcome.STORED


def test_a_guess_owed_by_someone_absent_is_named(time_machine):
    study = open_study(answer_file(1), guess={"when": "end"}, systems=known_as("An AI", "A nurse"))
    work(Assignment.objects.first().reviewer, click("tie"))
    time_machine.shift(timedelta(hours=49))
    work(Assignment.objects.last().reviewer, click("tie"))
    [blocker] = progress_of(study).blockers
    assert blocker.what == "Blind guesses owed by someone who is absent or paused: 1."
