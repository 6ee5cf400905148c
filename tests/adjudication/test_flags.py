"""Escalating harm counts wherever a blind reviewer gives it."""

import pytest

from adjudication.disputes.completion import complete_review, undo_review
from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.disputes.second_stage import hearing_for
from adjudication.models import Dispute
from adjudication.monitoring.progress import progress_of
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from reviews.models import Assignment, Item
from reviews.queue.next_step import next_step
from reviews.reviewing.skips import skip
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.support.built_once import built_once
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    close,
    finish,
    open_study,
    reviewers,
    sweep,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db

DEATH = FINE_RUBRIC | {"a-harm": ["4"]}


def fine(assignment):
    return FINE_RUBRIC


def harm_at_the_lock(study):
    """The cases with severe harm, and those of them that are unresolved, or were overruled."""
    close(study)
    assert_evidence_holds(study)
    [system] = compute_report(take_snapshot(study, None)).question("harm").results.systems
    return system.severe_share.count, system.unresolved_cases, system.overruled_cases


@built_once
def with_a_repeat_in_hand():
    """And the study, in which nobody has done anything else on that item."""
    planning = {"repeat_share": 0.5, "repeat_distance": 1, "repeat_hours": 0}
    study = open_study(answer_file(8, SYSTEMS[:1]), "rubric", Team(4), planning=planning)
    reviewer = reviewers(study)[0]
    while (assignment := take_next(reviewer)).purpose != "repeat":
        complete_review(assignment, FINE_RUBRIC)
    return study, assignment


def others_finish(study, repeat, respond):
    others = [member for member in reviewers(study) if member != repeat.reviewer]
    while sum(len(work(member, respond)) for member in others):
        pass


@pytest.mark.parametrize("when", ["waiting", "settled", "outvoted", "decided"])
@pytest.mark.parametrize("heard", [False, True])
def test_death_on_a_repeat_goes_to_a_third_expert_and_counts_until_then(when, heard):
    study, repeat = with_a_repeat_in_hand()

    def respond(assignment):
        if assignment.item_id != repeat.item_id or assignment.purpose != "first":
            return FINE_RUBRIC
        differs = {"outvoted": {"a-accuracy": ["1"]}, "decided": {"a-harm": ["3"]}}
        return FINE_RUBRIC | differs.get(when, {})

    if when != "waiting":
        others_finish(study, repeat, respond)
        assert repeat.item.verdicts.exists()
        assert Dispute.objects.filter(item=repeat.item).exists() == (when != "settled")
    complete_review(repeat, DEATH)
    assert not repeat.item.verdicts.exists()
    if heard:
        finish(study, fine)
        assert Dispute.objects.get(item=repeat.item).harm
        assert repeat.item.verdicts.get(question="harm").method == "adjudication"
    assert repeat.item.assignments.firsts().count() == 2
    assert harm_at_the_lock(study) == ((0, 0, 1) if heard else (1, 1, 0))


def test_the_third_expert_reads_the_flag_as_one_more_review():
    study, repeat = with_a_repeat_in_hand()
    others_finish(study, repeat, fine)
    complete_review(repeat, DEATH)
    expert = repeat.item.assignments.get(purpose="adjudication").reviewer
    complete_review(third := take_next(expert), FINE_RUBRIC)
    next_step(expert)
    shown = repr(hearing_for(third).reviews)
    assert "Review 3" in shown
    assert "Death" in shown
    assert "repeat" not in shown.lower()


def test_a_repeat_s_correction_opens_and_closes_the_dispute():
    study, repeat = with_a_repeat_in_hand()
    others_finish(study, repeat, fine)
    complete_review(repeat, FINE_RUBRIC)
    undo_review(repeat, DEATH)
    assert progress_of(study).harm_flags == 1
    undo_review(repeat, FINE_RUBRIC)
    assert not Dispute.objects.exists()
    assert repeat.item.verdicts.get(question="harm").value == 0


@pytest.mark.parametrize("heard", [False, True])
def test_death_in_a_review_whose_slot_had_moved(heard):
    study = open_study(answer_file(1, SYSTEMS[:1]), "rubric", Team(4))
    late = take_next(Assignment.objects.first().reviewer)
    skip(late, "faulty")
    finish(study, fine)
    complete_review(late, DEATH)
    assert Dispute.objects.get().harm
    if heard:
        finish(study, fine)
    assert harm_at_the_lock(study) == ((0, 0, 1) if heard else (1, 1, 0))


@pytest.mark.parametrize("heard", [False, True])
def test_excluding_whoever_flagged_it_does_not_spare_it_a_third_expert(heard):
    study = open_study(answer_file(1, SYSTEMS[:1]), "rubric", Team(4))
    flagger = Assignment.objects.first().reviewer
    work(flagger, lambda _: DEATH)
    exclude_reviewer(flagger, None, "Inconvenient.")
    sweep("reviews")
    if heard:
        finish(study, lambda each: DEATH if each.purpose == "adjudication" else FINE_RUBRIC)
        assert Item.objects.get().verdicts.get(question="harm").value == 4
    assert harm_at_the_lock(study) == (1, not heard, 0)


def test_a_third_opinion_s_own_flag_is_counted_as_one():
    study = open_study(answer_file(1, SYSTEMS[:1]), "rubric")
    finish(
        study, lambda a: {1: FINE_RUBRIC | {"a-accuracy": ["1"]}, 2: FINE_RUBRIC, 6: DEATH}[a.slot]
    )
    assert progress_of(study).harm_flags == 1
    assert harm_at_the_lock(study) == (1, 0, 0)
