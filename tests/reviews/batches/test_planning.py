from datetime import date
from itertools import islice

import pytest
from django.db import IntegrityError, transaction

from annotate.errors import NotFound, Refusal
from cases.models import Study
from reviews.batches import storing_plans
from reviews.batches.creation import create_batch
from reviews.batches.stock import stock_of
from reviews.models import Assignment, Item, Plan
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle, Wait
from reviews.setup.launch import Team, draft_study, earlier_study, launch
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    consent,
    coordinator,
    known_as,
    open_study,
    protocol_file,
    reviewers,
    sweep,
    systems_shown,
)

pytestmark = pytest.mark.django_db


def whole_plan(study):
    assignments = Assignment.objects.filter(reviewer__study=study).order_by("reviewer", "position")
    return [(a.reviewer.name, a.item.case.label, systems_shown(a), a.purpose) for a in assignments]


@pytest.mark.parametrize(
    ("file", "form", "team", "settings", "message"),
    [
        (answer_file(), "pairwise", Team(2), {}, "at least 3 reviewers; the panel has 2"),
        (answer_file(), "rubric", Team(5), {"same_case": "never"}, "at least 6 reviewers"),
        (answer_file(systems=SYSTEMS[:1]), "pairwise", Team(), {}, "No case has two answers"),
    ],
)
def test_a_study_that_cannot_run_says_so_and_stores_nothing(file, form, team, settings, message):
    with pytest.raises(Refusal, match=message):
        draft_study(file, protocol_file(form, planning=settings), team)
    assert not Study.objects.exists()


def test_a_study_is_resumed_only_with_the_same_protocol_and_guess_options():
    study, file = open_study(), answer_file()
    assert earlier_study(file) == earlier_study(file, protocol_file()) == study
    assert earlier_study(answer_file(5)) is None
    assert earlier_study(file, protocol_file("rubric")) is None
    assert earlier_study(file, protocol_file(systems=known_as("x", "y"))) is None


def test_batches_take_each_case_once_and_go_to_the_chosen_reviewers():
    study = open_study(answer_file(10), team=Team(4), planning={"batch_cases": 6})
    chosen = {member.pk for member in reviewers(study)[:2]}
    batch = create_batch(study, coordinator(study), 4, reviewers=chosen, deadline=date.max)
    sweep("reviews")
    assert Item.objects.values("case").distinct().count() == Item.objects.count() == 10
    assert {a.reviewer_id for a in Assignment.objects.filter(item__plan__batch=batch)} == chosen
    assert stock_of(study).to_come == 0


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"cases": 5}, "cannot take 5 cases: 4 are ready"),
        ({"cases": 1, "reviewers": []}, "Choose at least 2 more"),
        ({"cases": 1, "deadline": date(2001, 1, 1)}, "in the past"),
        ({"cases": 1, "number": 1}, "Batch 1 has already been made"),
    ],
)
def test_an_impossible_batch_is_refused(request_, message):
    study = open_study(planning={"batch_cases": 2})
    with pytest.raises(Refusal, match=message):
        create_batch(study, coordinator(study), **request_)
    assert study.batches.count() == 1


def test_only_this_studys_coordinator_makes_a_batch():
    study, other = open_study(planning={"batch_cases": 2}), open_study()
    for outsider in (reviewers(study)[0], coordinator(other)):
        with pytest.raises(NotFound):
            create_batch(study, outsider, 1)


def test_the_same_file_and_seed_give_the_same_plan():
    same, again, other = (
        whole_plan(open_study(answer_file(8, SYSTEMS), seed=seed, planning={"repeat_share": 0.2}))
        for seed in ("one", "one", "two")
    )
    assert same == again != other


def test_a_plan_cut_short_is_hidden_and_the_sweep_completes_it(monkeypatch):
    file, repeats = answer_file(8, SYSTEMS), {"repeat_share": 0.2}
    expected = whole_plan(open_study(file, planning=repeats))
    study = launch(draft_study(file, protocol_file(planning=repeats), Team(), seed="test"))
    insert = storing_plans._insert

    def die_among_the_assignments(plan, model, names, rows):
        insert(plan, model, names, rows if model is Item else islice(rows, 20))
        if model is Assignment:
            raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(storing_plans, "_insert", die_among_the_assignments)
        with pytest.raises(SystemExit):
            sweep("reviews")
    assert len(whole_plan(study)) == 20
    consent(*reviewers(study))
    assert [next_step(reviewer) for reviewer in reviewers(study)] == [Wait(Idle.PREPARING)] * 3

    sweep("reviews")
    assert whole_plan(study) == expected
    Plan.objects.update(state="planning")  # as a second worker would have found it
    sweep("reviews")
    assert whole_plan(study) == expected


def test_a_repeat_shows_the_same_pair_with_the_sides_swapped():
    open_study(answer_file(20), planning={"repeat_share": 0.3})
    repeats = Assignment.objects.filter(purpose="repeat")
    assert repeats.count() == 12  # 14, 13 and 13 items, each x 0.3, rounded
    for repeat in repeats:
        assert repeat.reviewer == repeat.repeat_of.reviewer
        assert systems_shown(repeat) == systems_shown(repeat.repeat_of)[::-1]


def test_the_database_itself_refuses_an_extra_opinion():
    study = open_study()
    first = Assignment.objects.first()
    spare = study.members.filter(reviews=True).exclude(assignments__item=first.item).get()
    for reviewer, purpose, slot in [
        (spare, "first", first.slot),
        (spare, "first", 6),
        (spare, "first", None),
        (first.reviewer, "adjudication", 6),
    ]:
        with pytest.raises(IntegrityError), transaction.atomic():
            first.item.assignments.create(reviewer=reviewer, purpose=purpose, slot=slot, position=1)
