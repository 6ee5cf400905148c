"""The guess without names."""

import re
from collections import Counter
from dataclasses import replace
from importlib import import_module
from random import Random
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone, translation

from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.audit.models import AuditEntry
from cases.models import Answer
from cases.models.sealed import Source, System
from frontend.reporting.reports import as_page
from reviews.batches.creation import create_batch
from reviews.guessing.guess_options import offer_in
from reviews.guessing.guesses import call_for_guesses, make_ready, submit_guess
from reviews.guessing.line_ups import LineUps, RatedItems
from reviews.models import Assignment, Guess
from reviews.panel.profiles import Background, set_background
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, ToGuess
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team
from reviews.showing.blinded import blinded_guess
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.frontend.api.calls import Program
from tests.support.built_once import built_once
from tests.support.studies import (
    ADVICE,
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    known_as,
    open_study,
    reviewers,
    sign_in,
    sweep,
    work,
)

pytestmark = pytest.mark.django_db
AT_THE_END = {"when": "end"}


@built_once
def finished(file, **sections):
    study = open_study(file, guess=AT_THE_END, **sections)
    finish(study, click("tie"))
    return study


def system_of(answer):
    return Source.objects.get(answer=answer).system.name


def tell_by_the_advice(study):
    """As a reviewer would, from the page alone: each system has its own advice."""
    for guess in Guess.objects.filter(made_at=None, reviewer__study=study):
        shown = blinded_guess(guess)
        advice = next(each for each in ADVICE if each in shown.answer[0].html)
        [place] = [n for n, other in enumerate(shown.line_up, 1) if advice in other[0].html]
        submit_guess(guess, {"option": [str(place)], "confidence": ["high"]})


def report_of(study):
    close(study)
    assert_evidence_holds(study)
    return compute_report(take_snapshot(study, None))


def test_a_line_up_is_one_other_rated_case_with_the_match_in_any_place():
    finished(answer_file(12, (*SYSTEMS, "FOURTH")))
    assert Guess.objects.count() == 30
    for guess in Guess.objects.all():
        systems = [system_of(answer) for answer in guess.line_up]
        assert len(set(systems)) == len(systems) == 3
        assert system_of(guess.answer) in systems
        [case] = {Answer.objects.get(pk=answer).case for answer in guess.line_up}
        assert case != guess.answer.case
        rated = {pk for each in guess.reviewer.assignments.all() for pk in each.item.answer_ids}
        assert rated.issuperset(guess.line_up)
    rated = RatedItems(guess.reviewer.study, [guess.reviewer_id])
    line_ups, chance = LineUps(guess.reviewer_id, rated), Random(1)
    own = set(
        Source.objects.filter(system__name=system_of(guess.answer)).values_list("pk", flat=True)
    )
    drawn = (line_ups.draw(guess.answer_id, chance) for _ in range(900))
    places = Counter(place for each in drawn for place, answer in enumerate(each) if answer in own)
    assert all(250 < places[place] < 350 for place in range(3))


def test_reviewers_who_always_find_the_match_are_unblinded():
    tell_by_the_advice(study := finished(answer_file(12, (*SYSTEMS, "FOURTH"))))
    report = report_of(study)
    assert (report.guesses.bang_mean.value, report.guesses.james.value) == (1, 0)
    assert {source.name for source in report.guesses.sources} == {*SYSTEMS, "FOURTH"}
    assert (report.guesses.in_line_ups, report.first_reviews_after_guessing) == (30, 0)


def test_someone_who_saw_one_answer_of_each_case_gets_a_line_up_from_several():
    planning = {"reviews_per_item": 1, "double_share": 0}
    study = open_study(answer_file(12), "rubric", Team(6), guess=AT_THE_END, planning=planning)
    finish(study, lambda _: FINE_RUBRIC)
    assert Guess.objects.exists()
    for guess in Guess.objects.all():
        assert sorted(map(system_of, guess.line_up)) == sorted(SYSTEMS[:2])
        assert not guess.answer.case.answers.filter(pk__in=guess.line_up).exists()
    tell_by_the_advice(study)
    assert progress_of(study).unfinished == {}


@pytest.mark.parametrize("groups", [["only"], ["patient", "patient"]])
def test_without_another_group_nothing_is_asked_or_owed(groups):
    file = answer_file(len(groups))
    cases = tuple(replace(case, group=groups[0]) for case in file.cases)
    study = finished(replace(file, cases=cases))
    assert {next_step(reviewer).why for reviewer in reviewers(study)} == {Idle.DONE}
    assert (Guess.objects.count(), progress_of(study).unfinished) == (0, {})


def test_a_line_up_holds_nothing_that_is_still_to_be_rated_and_logs_hidden_cases():
    study = open_study(answer_file(8, SYSTEMS), guess=AT_THE_END)
    study.cases.update(split="hidden")
    work(me := reviewers(study)[0], click("tie"), limit=12)
    assert call_for_guesses(coordinator(study))
    to_come = {pk for each in me.assignments.to_do() for pk in each.item.answer_ids}
    assert to_come
    assert not to_come & {pk for guess in me.guesses.all() for pk in guess.line_up}
    log = AuditEntry.objects.filter(action="case.hidden_shown")
    before, guess = AuditEntry.objects.latest("pk").pk, me.guesses.first()
    blinded_guess(guess)
    shown = Answer.objects.filter(pk__in=[guess.answer_id, *guess.line_up])
    assert {e.details["case"] for e in log.filter(pk__gt=before)} == {a.case_id for a in shown}


def test_a_conflict_declared_since_takes_that_system_out_of_the_line_ups():
    study = finished(answer_file(6, SYSTEMS))
    set_background(me := reviewers(study)[0], me, Background(), [SYSTEMS[2]])
    shown = set()
    while isinstance(step := next_step(me), ToGuess):
        guess = Guess.objects.get(token=step.token)
        shown |= {*map(system_of, guess.line_up)}
        submit_guess(guess, {"option": ["unknown"]})
    assert shown == set(SYSTEMS[:2])


def test_the_api_gives_numbered_options_and_their_answers():
    me = reviewers(finished(answer_file(6)))[0]
    program, address = Program(me), f"/api/v1/guesses/{next_step(me).token}"
    shown = program.send("get", address, None).json()
    assert (shown["options"], len(shown["line_up"])) == (["Answer 1", "Answer 2"], 2)
    assert program.send("post", address, {"option": 2, "confidence": "low"}).status_code < 300
    assert me.guesses.exclude(made_at=None).get().option == "2"


def test_kinds_are_offered_in_the_reviewer_s_language_where_they_differ():
    kinds = dict(zip(SYSTEMS, ("clinician", "model", "model"), strict=True))
    study = finished(answer_file(12, SYSTEMS), systems={n: {"kind": k} for n, k in kinds.items()})
    with translation.override("pt"):
        assert blinded_guess(Guess.objects.first()).options[1] == "Um modelo de IA"
    for guess in Guess.objects.all():
        assert blinded_guess(guess).options == ["A clinician", "An AI model"]
        place = "1" if system_of(guess.answer) == SYSTEMS[0] else "2"
        submit_guess(guess, {"option": [place], "confidence": ["low"]})
    guesses = report_of(study).guesses
    assert [source.name for source in guesses.sources] == ["Clinician", "Model"]
    assert guesses.bang_mean.value == 1


@pytest.mark.parametrize(
    ("options", "by"),
    [
        (("An AI", "A physician"), "option"),
        (("OpenAI", "A person"), "option"),
        (("gpt-4o", "Physician"), "line_up"),
        (("An AI", "physician"), "line_up"),
        (("GPT4o", "A person"), "line_up"),
        (("An AI (GPT 4o)", "A person"), "line_up"),
        (("orion-7b", "A person"), "line_up"),
        (("An AI", "gpt-4o"), "line_up"),
    ],
)
def test_an_option_that_names_a_system_is_never_offered(options, by):
    systems = {
        "gpt-4o": {"guess_option": options[0], "version": "Orion-7B"},
        "Physician": {"guess_option": options[1]},
    }
    assert offer_in(open_study(answer_file(1, tuple(systems)), systems=systems)).by == by


@pytest.mark.parametrize("declared", [False, True])
def test_a_system_that_joins_after_the_guesses_is_a_source_of_its_own(declared):
    systems = known_as("A nurse", "An AI") if declared else None
    study = open_study(answer_file(9), guess={"when": "along", "share": 1}, systems=systems)

    def rate_and_guess():
        while sum(len(work(me, click("tie"))) for me in reviewers(study)) + len(
            unmade := Guess.objects.filter(made_at=None)
        ):
            for guess in unmade:
                submit_guess(guess, {"option": ["1"], "confidence": ["low"]})

    rate_and_guess()
    add_answers(study, None, answer_file(9, SYSTEMS), guess_option="An app" if declared else None)
    sweep("cases")
    create_batch(study, None, 9)
    sweep("reviews")
    rate_and_guess()
    late = sum(system_of(guess.answer) == SYSTEMS[2] for guess in Guess.objects.all())
    counts = {source.name: source.guesses for source in report_of(study).guesses.sources}
    assert counts["An app" if declared else SYSTEMS[2]] == late > 0


def test_reviews_after_a_guess_are_counted_in_the_report():
    study = open_study(answer_file(9), guess=AT_THE_END)
    work(me := reviewers(study)[0], click("tie"), limit=2)
    call_for_guesses(coordinator(study))
    tell_by_the_advice(study)
    finish(study, click("tie"))
    assert Assignment.objects.filter(reviewer=me).count() == 6
    said = "Ratings given after a guess: 4 of 18 first reviews"
    assert said in as_page(compute_report(take_snapshot(study, None)))
    tell_by_the_advice(study)
    assert report_of(study).first_reviews_after_guessing == 4


def test_a_study_that_offered_names_keeps_its_guesses_and_offers_them_no_more():
    study = finished(answer_file(12, SYSTEMS))
    System.objects.filter(name=SYSTEMS[2]).update(guess_option=SYSTEMS[0])  # as if it came late
    me, other, _ = reviewers(study)
    Guess.objects.update(by="option", line_up=[])
    other.guesses.update(made_at=timezone.now(), option=SYSTEMS[1], confidence="low")
    migration = import_module("reviews.migrations.0004_options_of_earlier_guesses")
    migration.note_options(apps, SimpleNamespace(connection=connection))

    client, stale = sign_in(me), f"/guess/{me.guesses.first().token}/"
    page = client.get(stale, follow=True).text
    assert "the same source" in page
    assert not re.search("ZEBRA|OKAPI|TAPIR", page)
    assert client.post(stale, {"option": "1", "confidence": "low"}).status_code == 404
    unmade = Guess.objects.filter(made_at=None)
    for guess in unmade:
        make_ready(guess)
    assert all(map(make_ready, unmade.all()))
    tell_by_the_advice(study)
    close(study)
    guesses = compute_report(take_snapshot(study, None)).guesses
    under_a_rival = sum(system_of(guess.answer) == SYSTEMS[2] for guess in other.guesses.all())
    assert (guesses.left_out, guesses.total.guesses) == (under_a_rival, 30 - under_a_rival)
    assert under_a_rival
