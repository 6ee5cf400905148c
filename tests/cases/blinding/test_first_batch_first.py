"""A study opens once its first batch is blinded, and nothing else reaches a reviewer unchecked."""

from io import StringIO

import pytest
from django.core.management import call_command

from adjudication.lifecycle.closing import lock_study, unblind_by_command, unlock_study
from adjudication.monitoring.progress import progress_of
from annotate.errors import Refusal
from cases.blinding import markers, runs
from cases.blinding.runs import newest_run, normalise_answers
from cases.models import Answer
from reviews.batches.creation import create_batch
from reviews.batches.stock import stock_of
from reviews.models import Assignment, Item
from reviews.queue.next_step import next_step
from reviews.setup.checklist import checklist_of
from reviews.setup.launch import Team, draft_study, launch
from tests.support.studies import (
    answer_file,
    consent,
    coordinator,
    protocol_file,
    reviewers,
    sweep,
)

pytestmark = pytest.mark.django_db
CASES, A_SAMPLE = 24, 6


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(markers, "_A_SYSTEM", A_SAMPLE)


def draft(texts=None, **planning):
    protocol = protocol_file(planning={"batch_cases": 4} | planning)
    return draft_study(answer_file(CASES, texts=texts), protocol, Team(), seed="test")


def opened(study, **options):
    study = launch(study, **options)
    sweep("reviews")
    consent(*reviewers(study))
    return study


def first_system_writes(text, places):
    """In the cases at these places in the study's order, which follows from the seed."""
    labels = list(draft().cases.order_by("number").values_list("label", flat=True))
    return {(int(labels[place].rpartition("-")[2]), 0): text for place in places}


def batch_of(study):
    return set(Item.objects.filter(case__study=study).values_list("case__label", flat=True))


def test_the_rest_waits_out_of_reach_and_is_blinded_behind():
    study = opened(draft(), rest_behind=True)
    stock = stock_of(study)
    assert (len(batch_of(study)), len(stock.ready), stock.being_blinded) == (4, 2, 18)
    assert (stock.held, progress_of(study).blockers) == (0, [])
    with pytest.raises(Refusal, match="2 are ready"):
        create_batch(study, None, 3)
    sweep()
    assert len(stock_of(study).ready) == CASES - 4
    assert newest_run(study).finished_at


@pytest.mark.parametrize("held", [(), (0, 2), range(9), range(21)])
def test_the_first_batch_is_the_same_as_with_everything_blinded(held):
    texts = first_system_writes("<think>Never closed", held)
    early, whole = opened(draft(texts), rest_behind=True), opened(draft(texts))
    assert stock_of(whole).held == len(held)
    said = [blocker.what for blocker in progress_of(whole).blockers]
    assert said == [f"Held for the key holder: {len(held)} cases."] * bool(held)
    assert batch_of(early) == batch_of(whole)
    assert len(batch_of(early)) == min(4, CASES - len(held))


def test_a_marker_in_the_first_sample_holds_the_first_batch():
    study = opened(draft(first_system_writes("Rest ◆ now.", range(CASES))), rest_behind=True)
    assert (batch_of(study), stock_of(study).held) == (set(), CASES)


@pytest.mark.parametrize("has_finished", [False, True])
def test_a_marker_found_later_recalls_answers_of_the_first_batch(has_finished):
    texts = first_system_writes("Rest ◆ now.", [0, 1, *range(A_SAMPLE, CASES)])
    study = opened(draft(texts), rest_behind=True)
    assert (len(batch_of(study)), study.markers.count()) == (4, 0)

    def stop(*_):
        raise KeyboardInterrupt

    if has_finished:
        sweep()
    else:  # The worker dies as soon as it has stored the marker.
        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
            patch.setattr("cases.blinding.runs._store", stop)
            normalise_answers(newest_run(study))
    assert study.markers.get().text == "◆"
    for reviewer in reviewers(study):
        while token := getattr(next_step(reviewer), "token", None):
            Assignment.objects.filter(token=token).update(state="done")
    shown = Assignment.objects.exclude(opened_at=None)
    assert len({each.item_id for each in shown}) == 2
    assert not any("◆" in str((each.text_1.parts, each.text_2.parts)) for each in shown)
    assert Answer.objects.filter(recalled=True).count() == 2


@pytest.mark.parametrize(
    ("first_reviews", "state"), [("panel", "advised"), ("imported", "working")]
)
def test_a_coordinator_can_launch_once_there_is_a_first_batch(first_reviews, state):
    study = draft(first_reviews=first_reviews)
    with pytest.raises(Refusal, match="being blinded: 0%"):
        launch(study, actor=coordinator(study))
    normalise_answers(newest_run(study), samples=1)
    assert {step.name: step.state for step in checklist_of(study)}["blinding"] == state


def test_a_study_that_is_locked_meanwhile_has_a_bundle_that_verifies(tmp_path, data_folder):
    study = opened(draft(), rest_behind=True)
    lock_study(study, None, "Stopped.")
    unblind_by_command(study)
    sweep()
    call_command("export", study.slug, "--format", "bundle", "--out", tmp_path / "b.zip")
    call_command("verify", tmp_path / "b.zip", stdout=(said := StringIO()))
    assert said.getvalue().endswith("\nVerified.\n")


def test_blinding_that_a_lock_cut_short_goes_on_after_an_unlock():
    study = opened(draft(), rest_behind=True)
    lock_study(study, None, "Stopped.")
    sweep()
    unlock_study(study, None, "By mistake.")
    sweep()
    assert len(stock_of(study).ready) == CASES - 4


def test_a_worker_blinds_in_turns_and_asks_for_the_next(monkeypatch):
    study, asked = draft(), []
    monkeypatch.setattr(runs, "_SAMPLES_A_TURN", 3)
    monkeypatch.setattr(runs, "nudge", lambda task, run: asked.append(run))
    sweep()
    assert (stock_of(study).being_blinded, newest_run(study).finished_at) == (A_SAMPLE, None)
    runs.finish_run(asked.pop())
    assert (len(stock_of(study).ready), asked) == (CASES, [])
    assert newest_run(study).finished_at


def test_no_sample_is_a_small_remainder():
    strata = dict(enumerate("xy" * 17 + "z" * 2))
    sizes = [
        [sum(strata[n] == s for n in lot) for s in "xyz"] for lot in markers.samples_of(strata)
    ]
    assert sizes == [[6, 6, 2], [11, 11, 0]]
