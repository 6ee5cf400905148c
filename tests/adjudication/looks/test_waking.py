"""A look follows whatever it last waited for, with no help from the sweep."""

import pytest

from adjudication.looks.making import look_and_go_on
from annotate.celery import app
from reviews.models import Assignment
from reviews.reviewing.skips import skip
from tests.adjudication.looks.studies import BEST, NAMES, SECOND, aimed_study, rating, voting
from tests.support.studies import reviewers, take_next, team_of, work

pytestmark = pytest.mark.django_db


@pytest.fixture
def with_its_look(monkeypatch, django_capture_on_commit_callbacks):
    """Do a deed and the looks that it asks for. A sweep must then find no look to make."""
    asked = []
    monkeypatch.setattr(app, "send_task", lambda task, ids: asked.append(task))

    def do(study, deed, *arguments):
        asked.clear()
        with django_capture_on_commit_callbacks(execute=True):
            done = deed(*arguments)
        before = study.looks.count()
        look_and_go_on(study.pk)
        assert study.looks.count() == before or "adjudication.tasks.look" in asked
        return done

    return do


def test_work_taken_over_for_a_look_comes_before_the_next_looks_and_wakes_it(with_its_look):
    study = aimed_study(150, NAMES[:2], team=team_of("Ann", "Bo", "Cy", "Di"))
    slow, *others = reviewers(study)
    held, respond = take_next(slow), voting({BEST: 1})
    while study.batches.count() < 2:
        for reviewer in others:
            work(reviewer, respond, 1)
    with_its_look(study, skip, held, "specialty")
    waited_for = Assignment.objects.to_do().firsts().filter(item__plan__batch__number=1)
    assert {int(each.position) for each in waited_for} == {1}
    for reviewer in [slow, *others] * 20:
        if not study.looks.exists():
            with_its_look(study, work, reviewer, respond, 1)
    assert study.looks.exists()


def test_a_third_experts_last_word_wakes_the_floors_test(with_its_look):
    study = aimed_study(3, NAMES[:2], "rubric", analysis={"harm_tolerance": 0.15})
    respond = rating({BEST: 5, SECOND: 3}, lambda assignment: assignment.slot == 1)
    while sum(with_its_look(study, step_of, reviewer, respond) for reviewer in reviewers(study)):
        pass
    assert study.looks.count() == 1


def step_of(reviewer, respond):
    before = Assignment.objects.to_do().values_list("pk", "state")
    known = set(before)
    work(reviewer, respond, 1)
    return known != set(before.all())


def test_a_skip_that_leaves_nobody_to_review_wakes_the_look(with_its_look):
    study = aimed_study(30, NAMES[:2])
    last = Assignment.objects.firsts().first().item
    last.assignments.update(position=1.999999)
    for _ in range(4):
        for reviewer in reviewers(study):
            while (held := take_next(reviewer)) and held.item != last:
                work(reviewer, voting({BEST: 1}), 1)
    for reviewer in reviewers(study) * 2:
        if held := take_next(reviewer):
            with_its_look(study, skip, held, "specialty")
    assert study.looks.count() == 1
