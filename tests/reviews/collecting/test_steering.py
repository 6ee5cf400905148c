"""Collecting beside the rest of a study's life: nothing that was paid for may be stranded."""

from threading import Event

import pytest
from django.core.management import call_command

from adjudication.external.collecting import take_a_turn
from adjudication.lifecycle.closing import lock_study
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases import key
from cases.models import Answer
from reviews.collecting import collector, sealing, steering
from reviews.collecting.listing import unlist
from reviews.collecting.owed import estimate
from reviews.collecting.watching import progress_of
from reviews.models import Guess
from reviews.models.collecting import Respondent
from reviews.models.respondent_kinds import Kind
from reviews.setup.additions import add_answers, clear_draft
from reviews.setup.checklist import checklist_of
from reviews.setup.launch import Team, draft_study, launch
from tests.adjudication.evaluations.running import opened
from tests.reviews.collecting.endpoint import completion, error
from tests.reviews.collecting.studies import (
    begin,
    collect,
    draft_of,
    listing,
    questions,
    sealed,
    work,
)
from tests.support.studies import (
    amend_with,
    answer_file,
    click,
    finish,
    key_holder,
    open_study,
    protocol_file,
    reviewers,
)

pytestmark = pytest.mark.django_db


def test_an_error_in_one_study_pauses_it_and_costs_no_other_a_reply(endpoint, monkeypatch):
    sound, faulty = listing(draft_of(questions(4)), "One"), listing(draft_of(), "Two")
    begin(sound), begin(faulty)
    steering.finish(faulty, None, Kind.MODELS)
    known_cases = sealing.known_cases
    with monkeypatch.context() as patch:
        patch.setattr(sealing, "known_cases", lambda s: 1 / 0 if s == faulty else known_cases(s))
        assert work(sound).outcomes == "4 answered"
    assert "met an error" in progress_of(faulty, None, Kind.MODELS).paused_because
    steering.resume(faulty, None, Kind.MODELS)  # It was stopped, so it asks nothing more.
    assert work(faulty).state == "finished"
    assert len(endpoint.asked) == len(sealed()) == 4


@pytest.mark.parametrize("turn_seconds", [120, 0])
def test_finishing_does_not_wait_for_a_call_that_hangs(endpoint, monkeypatch, turn_seconds):
    over, study = Event(), listing(draft_of(), "One")
    endpoint.in_turn(lambda: over.wait(30) and None)

    def finish_once_two_have_come():
        progress = progress_of(study, None, Kind.MODELS)
        if (progress.state, progress.done) == ("running", 2):
            monkeypatch.setattr(collector, "TURN_SECONDS", turn_seconds)
            steering.finish(study, None, Kind.MODELS)

    begin(study)
    take_a_turn(tick=finish_once_two_have_come)
    assert (endpoint.busy, len(sealed())) == (1, 2)
    over.set()


def test_sealing_cannot_be_paused_and_discarded(endpoint, monkeypatch):
    def interrupted(study, *more, **named):
        steering.pause(study, None, Kind.MODELS)
        with pytest.raises(Refusal, match="Pause it first"):
            steering.discard(study, None, Kind.MODELS)
        return add_answers(study, *more, **named)

    monkeypatch.setattr(sealing, "add_answers", interrupted)
    assert collect(listing(draft_of(), "One")).state == "finished"


def test_a_call_that_is_always_told_to_wait_lets_the_others_by(endpoint, settings, monkeypatch):
    settings.CALLS_AT_ONCE = 1
    monkeypatch.setattr("reviews.collecting.collector._IDLE_SECONDS", 1.5)
    waiting = error(429, {"Retry-After": "1"})
    endpoint.reply = lambda asked: waiting if asked.text == endpoint.asked[0].text else completion()
    progress = collect(listing(draft_of(), "One"))
    assert progress.outcomes == "2 answered"
    assert progress.faults == ["One, 1 not yet in: The endpoint asked to wait (429)."]


def test_a_pause_shows_in_the_checklist_and_a_new_cap_counts_what_is_spent(endpoint, settings):
    settings.CALLS_AT_ONCE = 1
    study = listing(draft_of(), "One", price_in=10_000)  # 100 tokens sent cost 1
    endpoint.in_turn(completion(), error(401))
    assert collect(study, cap=50).state == "paused"
    assert checklist_of(study)[0].says.startswith("Collecting is paused.")
    with pytest.raises(Refusal, match=r"counts the 1\.00 that is spent"):
        steering.resume(study, None, Kind.MODELS, cap=0.5)


def test_consent_is_to_the_very_calls_that_were_shown(endpoint):
    study = listing(draft_of(), "One")
    terms = estimate(study, None, Kind.MODELS).terms
    unlist(key_holder(study), Respondent.objects.get().pk)
    listing(study, "Two")
    with pytest.raises(Refusal, match="since that estimate"):
        steering.start(study, None, Kind.MODELS, cap=None, with_hidden=False, agreed_to=terms)


def test_a_file_cannot_take_a_listed_model_s_name(endpoint):
    with pytest.raises(Refusal, match="asks One itself"):
        add_answers(listing(draft_of(), "One"), None, answer_file(2, ("one",)))


def test_guesses_wait_for_a_late_model_and_one_can_still_join_after_them(endpoint):
    study = listing(open_study(answer_file(2)), "Late")
    begin(study)
    finish(study, click("tie"))
    assert not Guess.objects.exists()
    assert work(study).state == "finished"
    listing(study, "Later")
    answer = Answer.objects.exclude(released=None).first()
    Guess.objects.create(reviewer=reviewers(study)[0], answer=answer, text=answer.released)
    begin(study)
    assert work(study).state == "finished"
    assert "Later" in {system for _, system in key.answer_ids(study)}


@pytest.fixture
def partly_blinded(endpoint, monkeypatch):
    monkeypatch.setattr("cases.blinding.markers._A_SYSTEM", 2)
    protocol = protocol_file(
        "rubric", planning={"batch_cases": 2}, analysis={"passes": ["acceptable"]}
    )
    study = launch(draft_study(answer_file(6), protocol, Team()), rest_behind=True)
    assert Answer.objects.filter(state="sealed").count() == 8
    return listing(study, "J", section="judges", prompt="Judge.")


def test_a_judge_is_not_asked_about_only_the_answers_blinded_so_far(partly_blinded):
    with pytest.raises(Refusal, match="still being blinded"):
        begin(partly_blinded, Kind.JUDGES)


def test_the_command_blinds_the_rest_before_it_asks_a_judge(partly_blinded, endpoint, data_folder):
    call_command("collect", partly_blinded.slug, "--judges", "--yes")
    assert len(endpoint.asked) == 12


def test_a_judge_s_replies_hold_up_the_lock_and_its_rule_is_fixed(endpoint):
    study = open_study(answer_file(1), "rubric", analysis={"passes": ["acceptable"]})
    begin(listing(study, "J", section="judges", prompt="Judge."), Kind.JUDGES)
    with pytest.raises(Refusal, match="collection is under way"):
        lock_study(study, None, "Out of time.")
    with pytest.raises(Refusal, match="a model judge is scored by it"):
        amend_with(study, analysis={"passes": []})


def test_the_report_counts_what_was_collected_and_thrown_away(endpoint, settings):
    settings.CALLS_AT_ONCE = 1
    study = listing(draft_of(), "One", "Two")
    endpoint.in_turn(completion(), error(401))
    assert collect(study).outcomes == "1 answered"
    steering.discard(study, None, Kind.MODELS)
    assert collect(study).outcomes == "6 answered"
    clear_draft(study, None)
    add_answers(study, None, questions())
    collect(study)
    assert "then discarded: 7." in compute_report(take_snapshot(opened(study), None)).handling.says
