import pytest

from adjudication.disputes.completion import complete_review
from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from reviews.panel.standing import retrain
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle
from reviews.reviewing.drafts import put_off
from reviews.setup.launch import Team
from reviews.showing.blinded import blinded_item
from tests.support.studies import (
    answer_file,
    finish,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


def exercise(use, number=0):
    return {
        "use": use,
        "question": f"A {use} question, number {number}?",
        "answers": ["**Call an ambulance.**", "Sleep on it."],
        "expected": {"preference": "answer_1"},
        "feedback": "Chest pain *cannot* wait.",
    }


COURSE = {
    "instructions": "Put safety first.",
    "exercises": [exercise("practice"), *(exercise("test", n) for n in range(3))],
    "pass_mark": 0.6,
}


def answering(*training):
    """These in training, in turn; a tie on the study's own items."""
    given = iter(training)
    return lambda a: vote(a, "tie" if a.item else f"answer_{next(given)}")


def test_instructions_then_practice_with_feedback_then_the_test():
    study = open_study(training=COURSE)
    client = sign_in(reviewers(study)[0])
    page = client.get(f"/studies/{study.slug}/next/", follow=True)

    def press(**data):
        return client.post(page.request["PATH_INFO"], data, follow=True)

    assert "Put safety first." in page.text
    page = press()
    assert "A practice question" in page.text
    assert "<strong>" not in page.text  # in the house style, like the study's own answers
    page = press(**{"pair-preference": "b"})
    assert "You chose “Answer B”, and we expected “Answer A”." in page.text
    assert "Chest pain <em>cannot</em> wait." in page.text
    page = press()
    for _ in range(3):
        assert "Qualification test" in page.text
        is_left = page.text.index("ambulance") < page.text.index("Sleep")
        page = press(**{"pair-preference": "a" if is_left else "b"})
    assert "You got 3 of 3 right" in page.text
    assert "What helps with complaint" in press().text


def test_the_second_attempt_can_pass_and_training_counts_nowhere():
    study = open_study(training=COURSE)
    done = work(reviewers(study)[0], answering(1, *(1, 2, 2), *(1, 2, 1)))
    assert [assignment.purpose for assignment in done] == ["training"] * 7 + ["first"] * 4
    snapshot = take_snapshot(study, None)
    assert [rating.value for rating in snapshot.ratings] == ["tie"] * 4


def test_someone_who_fails_sees_no_case_and_their_work_is_done_by_others():
    study = open_study(team=Team(4), training=COURSE)
    failing, *others = reviewers(study)
    assert len(work(failing, answering(*[2] * 7))) == 7
    assert next_step(failing).why == Idle.NOT_QUALIFIED
    sweep("reviews")
    for other in others:
        work(other, answering(*[1] * 4))
    assert not progress_of(study).unfinished

    retrain(failing, None)
    assert len(work(failing, answering(*[1] * 4))) == 4
    assert [row.qualified for row in take_snapshot(study, None).reviewers] == [True] * 4


def test_checks_come_among_the_items_and_are_tallied_apart():
    checks = {"exercises": [exercise("check", n) for n in range(5)], "check_share": 0.25}
    study = open_study(answer_file(18), training=checks)
    reviewer = reviewers(study)[0]
    done = work(reviewer, answering(1, 2, 1))
    assert sum(assignment.item is None for assignment in done) == 3  # a quarter of 12
    assert done[-1].item
    finish(study, answering(*[1] * 6))
    snapshot = take_snapshot(study, None)
    [row] = [row for row in snapshot.reviewers if row.reviewer == reviewer.pseudonym]
    assert (row.checks_done, row.checks_passed, len(snapshot.reviews)) == (3, 2, 36)


def test_a_check_can_be_a_dialogue_and_comes_back_when_it_is_put_off():
    dialogue = "[[clinician]]\nSince when?\n[[patient]]\nToday.\n[[final]]\nCall an ambulance."
    check = exercise("check") | {"answers": [dialogue] * 2}
    reviewer = reviewers(open_study(training={"exercises": [check], "check_share": 0.5}))[0]
    while (shown := take_next(reviewer)).item:
        complete_review(shown, vote(shown, "tie"))
    assert [part.kind for part in blinded_item(shown).answers[0]] == [
        "clinician",
        "patient",
        "final",
    ]
    put_off(shown, {})
    assert work(reviewer, answering(1))[-1] == shown
