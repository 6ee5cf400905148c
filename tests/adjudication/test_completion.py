import pytest

from adjudication.disputes import settling
from adjudication.disputes.completion import complete_review
from adjudication.models import Dispute, Verdict
from annotate.audit.models import AuditEntry
from cases.models import Member
from reviews.models import Assignment, Item, Rating, Review
from reviews.reviewing.submission import Outcome
from reviews.setup.launch import Team
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    at_random,
    click,
    finish,
    open_study,
    reviewers,
    take_next,
    work,
)

pytestmark = pytest.mark.django_db


def test_submitting_twice_stores_one_review_and_the_first_stands():
    assignment = take_next(reviewers(open_study())[0])
    stale = Assignment.objects.get(pk=assignment.pk)
    assert complete_review(assignment, {"pair-preference": ["tie"]}) is Outcome.STORED
    assert complete_review(stale, {"pair-preference": ["tie"]}) is Outcome.ALREADY_STORED
    assert complete_review(stale, {"pair-preference": ["a"]}) is Outcome.EARLIER_STANDS
    assert [rating.value for rating in Rating.objects.all()] == ["tie"]
    entry = AuditEntry.objects.get(action="review.submitted")
    assert (entry.member_id, entry.details["review"]) == (
        stale.reviewer_id,
        Review.objects.get().pk,
    )


def test_every_item_ends_with_a_verdict_and_only_differences_reach_a_third_expert():
    study = open_study(answer_file(10, SYSTEMS), team=Team(5), planning={"repeat_share": 0.3})
    finish(study, at_random())
    assert Assignment.objects.filter(purpose="repeat").exists()
    assert 0 < Dispute.objects.count() < Item.objects.count() == 30
    for item in Item.objects.all():
        opinions = item.assignments.exclude(purpose="repeat").order_by("slot")
        values = [Rating.objects.get(review__assignment=opinion).value for opinion in opinions]
        verdict = item.verdicts.get()
        assert len({opinion.reviewer for opinion in opinions}) == len(values)
        if values[0] == values[1]:
            assert (len(values), verdict.value, verdict.method) == (2, values[0], "agreement")
        else:
            method = "majority" if values[2] in values[:2] else "adjudication"
            assert (len(values), item.dispute.disagreement, verdict.method) == (3, True, method)
            assert verdict.value == values[2] or method == "adjudication"
            assert item.dispute.settled_at


def test_severe_harm_goes_to_an_adjudicator_even_when_both_agree():
    study = open_study(answer_file(3), "rubric", Team(5))
    Member.objects.filter(pk__in=[r.pk for r in reviewers(study)[:2]]).update(adjudicates=False)
    finish(study, lambda assignment: FINE_RUBRIC | {"a-harm": ["3"]})
    assert list(Dispute.objects.values_list("harm", "disagreement")) == [(True, False)] * 6
    thirds = Assignment.objects.filter(purpose="adjudication")
    assert [third.reviewer.adjudicates for third in thirds] == [True] * 6


def test_a_third_opinion_is_placed_among_the_other_work():
    study = open_study(answer_file(45))
    *others, last = reviewers(study)
    for reviewer in others:
        work(reviewer, click("a"))
    purposes = "".join(assignment.purpose[0] for assignment in work(last, click("tie")))
    assert purposes.count("a") == 15
    assert "af" in purposes
    assert "fa" in purposes


def test_by_protocol_a_third_expert_has_seen_nothing_of_the_case():
    study = open_study(answer_file(5), "rubric", Team(6), planning={"same_case": "never"})
    finish(study, lambda assignment: FINE_RUBRIC | {"a-harm": ["4"]})
    seen = list(Assignment.objects.values_list("reviewer", "item__case"))
    assert len(seen) == len(set(seen)) == 30


def test_a_review_and_its_consequences_are_stored_together_or_not_at_all(monkeypatch):
    study = open_study(answer_file(1))
    one, other = filter(None, map(take_next, reviewers(study)))
    complete_review(one, {"pair-preference": ["a"]})
    with monkeypatch.context() as patch:
        patch.setattr(settling, "fill", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            complete_review(other, {"pair-preference": ["a"]})
    assert (Review.objects.count(), Dispute.objects.count(), Verdict.objects.count()) == (1, 0, 0)
    assert complete_review(other, {"pair-preference": ["a"]}) is Outcome.STORED
    assert Dispute.objects.count() == 1
