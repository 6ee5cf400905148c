"""Nobody rates a case after seeing more of it."""

from random import Random

import pytest

from adjudication.models import Dispute
from adjudication.monitoring.progress import progress_of
from cases.importing.pipeline import read_answers
from reviews.batches.creation import create_batch
from reviews.models import Assignment, Vacancy
from reviews.objections.raising import may_correct
from reviews.queue.next_step import next_step
from reviews.queue.steps import Idle
from reviews.reviewing.undo import on_offer
from reviews.setup.additions import add_answers
from reviews.setup.launch import Team
from tests.adjudication.evaluations.running import drafted, opened
from tests.support.studies import finish, join, reviewers, sweep, take_next, work

pytestmark = pytest.mark.django_db
FORM = {"questions": [{"name": "right", "label": "Right?", "type": "yes_no", "key": True}]}


def levels_file(path, levels, cases=3):
    rows = [
        f"{case},{level},Case {case} at {level}?,{system},Answer of {case}."
        for case in range(cases)
        for level in levels
        for system in ("Aster", "Birch")
    ]
    path.write_text("\n".join(["case_id,masking_level,question,system,answer", *rows]))
    return path


def study_of(tmp_path, levels, panel=3, **planning):
    path = levels_file(tmp_path / "levels.csv", levels)
    return opened(drafted("rubric", path, Team(panel), form=FORM, planning=planning))


def assert_sparsest_first(study):
    seen = {}
    shown = Assignment.objects.filter(reviewer__study=study).exclude(opened_at=None)
    for each in shown.order_by("opened_at"):
        case = each.item.case
        assert case.masking <= seen.get((each.reviewer_id, case.group), 9)
        seen[each.reviewer_id, case.group] = case.masking
    assert seen


@pytest.mark.parametrize(("panel", "seed"), [(3, 0), (5, 1)])
def test_a_panel_at_any_pace_finishes_with_its_disputes_and_repeats(tmp_path, panel, seed):
    study = study_of(tmp_path, range(4), panel, repeat_share=0.3, repeat_distance=1)
    chance = Random(seed)

    def respond(assignment):
        return {"a-right": [chance.choice(["yes", "no"])]}

    for _ in range(25):
        work(chance.choice(reviewers(study)), respond, limit=chance.choice([1, 3, 50]))
    finish(study, respond)
    assert not progress_of(study).unfinished
    assert Dispute.objects.count() > 5
    assert_sparsest_first(study)


def test_a_quick_reviewer_is_told_to_wait_for_colleagues(tmp_path):
    study = study_of(tmp_path, [0, 3])
    quick = reviewers(study)[0]
    done = work(quick, lambda _: {"a-right": ["yes"]})
    assert {each.item.case.masking for each in done} == {3}
    assert next_step(quick).why == Idle.COLLEAGUES


def test_a_review_cannot_be_changed_once_a_fuller_level_was_shown(tmp_path):
    path, once = levels_file(tmp_path / "levels.csv", [0, 3], cases=1), {"reviews_per_item": 1}
    [reviewer] = reviewers(opened(drafted("rubric", path, Team(1), form=FORM, planning=once)))
    *_, last = work(reviewer, lambda _: {"a-right": ["yes"]}, limit=2)
    assert on_offer(reviewer) == last
    assert take_next(reviewer).item.case.masking == 0
    assert on_offer(reviewer) is None
    assert not may_correct(Assignment.objects.get(pk=last.pk))


def test_the_first_batch_has_the_sparsest_level(tmp_path):
    study = study_of(tmp_path, range(4), batch_cases=3)
    assert set(Assignment.objects.values_list("item__case__masking", flat=True)) == {3}
    assert take_next(reviewers(study)[0])


def test_a_sparser_level_that_comes_late_goes_only_to_those_who_have_not_seen_the_case(tmp_path):
    study = study_of(tmp_path, [0])
    finish(study, lambda _: {"a-right": ["yes"]})
    add_answers(study, None, read_answers(levels_file(tmp_path / "late.csv", [2])))
    sweep()
    create_batch(study, None, 3)
    sweep("reviews")
    finish(study, lambda _: {"a-right": ["yes"]})
    assert Vacancy.objects.exists()
    join(study, "Ana"), join(study, "Ben")
    finish(study, lambda _: {"a-right": ["yes"]})
    assert not progress_of(study).unfinished
    assert study.cases.values("group").distinct().count() == 3
    assert_sparsest_first(study)
