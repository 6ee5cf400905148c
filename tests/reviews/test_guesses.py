import pytest

from adjudication.disputes.completion import complete_review
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from cases.models.sealed import Source
from reviews.batches.creation import create_batch
from reviews.forms.responses import InvalidResponse
from reviews.guessing.guesses import call_for_guesses, submit_guess
from reviews.models import Guess
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, ToGuess
from reviews.showing.blinded import blinded_guess
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    known_as,
    open_study,
    reviewers,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db
AT_THE_END = {"when": "end", "answers": 3}
UNKNOWN = {"option": ["unknown"]}


def test_guesses_wait_for_the_last_rating_of_the_last_batch():
    study = open_study(answer_file(12), planning={"batch_cases": 6}, guess=AT_THE_END)
    reviewer = reviewers(study)[0]
    finish(study, click("tie"))
    assert next_step(reviewer).why == Idle.MORE_TO_COME
    create_batch(study, None, 6)
    sweep("reviews")
    work(reviewer, click("tie"))
    assert next_step(reviewer).why == Idle.COLLEAGUES  # A third opinion may yet come.
    assert not Guess.objects.exists()

    for other in reviewers(study)[1:]:
        work(other, click("tie"))
    assert progress_of(study).unfinished == {"Blind guesses still to make": 9}
    asked = []
    while isinstance(step := next_step(reviewer), ToGuess):
        asked.append(Guess.objects.get(token=step.token))
        submit_guess(asked[-1], UNKNOWN)
    assert step.why == Idle.DONE
    assert len({guess.answer.case for guess in asked}) == len(asked) == 3
    seen = {text for a in reviewer.assignments.all() for text in (a.text_1, a.text_2)}
    assert {guess.text for guess in asked} <= seen


def test_the_coordinator_can_call_for_them_sooner():
    study = open_study(answer_file(12), guess=AT_THE_END)
    busy, idle, _ = reviewers(study)
    work(busy, click("tie"), limit=2)
    assert call_for_guesses(coordinator(study)) == 2
    assert call_for_guesses(coordinator(study)) == 0
    assert isinstance(next_step(busy), ToGuess)
    assert take_next(idle)


def test_along_the_way_a_guess_follows_the_stored_rating():
    reviewer = reviewers(
        open_study(guess={"when": "along", "share": 1}, systems=known_as("An AI", "A nurse"))
    )[0]
    assignment = take_next(reviewer)
    assert not Guess.objects.exists()
    complete_review(assignment, {"pair-preference": ["a"]})
    guess = Guess.objects.get(token=next_step(reviewer).token)
    assert guess.text in (assignment.text_1, assignment.text_2)


def test_one_possible_source_is_not_worth_a_guess():
    study = open_study(guess=AT_THE_END, systems=known_as("An AI", "An AI"))
    finish(study, click("tie"))
    assert next_step(reviewers(study)[0]).why == Idle.DONE


def test_a_guess_needs_an_option_and_a_confidence_and_the_first_stands():
    study = open_study(guess=AT_THE_END, systems=known_as("A nurse", "An AI"))
    finish(study, click("tie"))
    guess = Guess.objects.first()
    for response, field in [
        ({}, "option"),
        ({"option": ["3"]}, "option"),
        ({"option": ["1"]}, "confidence"),
    ]:
        with pytest.raises(InvalidResponse) as refusal:
            submit_guess(guess, response)
        assert list(refusal.value.problems) == [field]
    submit_guess(guess, {"option": ["2"], "confidence": ["high"], "cue": ["Brisk."]})
    submit_guess(guess, UNKNOWN)
    guess.refresh_from_db()
    assert (guess.option, guess.confidence, guess.cue) == ("An AI", "high", "Brisk.")


def test_reviewers_who_always_know_the_declared_source_put_the_blinding_in_doubt():
    kinds = known_as("A clinician", "An AI", "An AI")
    study = open_study(answer_file(12, SYSTEMS), guess={"when": "end"}, systems=kinds)
    finish(study, click("tie"))
    for guess in Guess.objects.all():
        assert blinded_guess(guess).options == ["A clinician", "An AI"]
        is_clinician = Source.objects.get(answer=guess.answer).system.name == SYSTEMS[0]
        submit_guess(guess, {"option": ["1" if is_clinician else "2"], "confidence": ["high"]})
    assert take_snapshot(study, None).guesses == ()
    close(study)
    report = compute_report(take_snapshot(study, None))
    assert report.study.guesses_made == 30
    assert (report.guesses.bang_mean.value, report.guesses.james.value) == (1, 0)
