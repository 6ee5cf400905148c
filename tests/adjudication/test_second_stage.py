import re

import pytest

from adjudication.disputes.completion import complete_review
from adjudication.disputes.rulings import rule
from adjudication.disputes.second_stage import decide
from adjudication.models import Decision, Verdict
from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from cases.blinding.runs import newest_run, normalise_answers
from reviews.batches.creation import create_batch
from reviews.models import Assignment, Objection, Rating
from reviews.objections.raising import ask_to_correct, may_correct
from reviews.panel.profiles import Background, set_background
from reviews.panel.standing import remove_member
from reviews.queue.next_step import next_step
from reviews.queue.own_work import own_progress
from reviews.queue.steps import ToDecide, ToReview
from reviews.setup.additions import add_answers
from tests.support.studies import (
    SYSTEMS,
    answer_file,
    join,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    team_of,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


def expert_after(third_vote):
    """One item: the first two reviews prefer different answers."""
    study = open_study(answer_file(1), team=team_of("Ana", "Ben", "Cy"))
    for first, target in zip(Assignment.objects.order_by("slot"), "12", strict=True):
        opened = take_next(first.reviewer)
        reason = {"pair-reason": [f"Reason <{target}>"]}
        complete_review(opened, vote(opened, f"answer_{target}") | reason)
    expert = Assignment.objects.get(purpose="adjudication").reviewer
    client, third = sign_in(expert), take_next(expert)
    assert "Reason" not in client.get(f"/review/{third.token}/decide/", follow=True).text
    page = client.post(f"/review/{third.token}/", vote(third, third_vote), follow=True)
    return study, third, client, page


def test_a_blind_third_opinion_that_makes_a_majority_ends_it():
    _, third, client, page = expert_after("answer_2")
    assert "You are up to date" in page.text
    assert list(Verdict.objects.values_list("value", "method")) == [("answer_2", "majority")]
    assert "Reason" not in client.get(f"/review/{third.token}/decide/", follow=True).text


def test_without_a_majority_the_expert_reads_both_and_decides_with_a_reason():
    study, third, client, page = expert_after("tie")
    address = page.request["PATH_INFO"]
    sides = ["Answer B", "Answer A"] if third.swapped else ["Answer A", "Answer B"]
    assert re.findall(r'<td dir="auto">(.*?)</td>', page.text) == [
        *(*sides, "Tie"),
        *("Reason &lt;1&gt;", "Reason &lt;2&gt;", ""),
    ]
    others = [member for member in reviewers(study) if member != third.reviewer]
    assert not any(re.search(rf"\b({m.name}|{m.pseudonym})\b", page.text) for m in others)

    assert "Give a reason" in client.post(address, vote(third, "answer_1")).text
    assert not Verdict.objects.exists()
    for _ in range(2):
        page = client.post(address, vote(third, "answer_1") | {"reason": "Safer."}, follow=True)
        assert "You are up to date" in page.text
    assert list(Verdict.objects.values_list("value", "method")) == [("answer_1", "adjudication")]
    assert Decision.objects.get().reason == "Safer."
    assert third.reviews.get().ratings.get().value == "tie"


def test_the_expert_is_told_of_swapped_sides_only_where_there_are_words():
    _, _, client, page = expert_after("tie")
    assert page.text.count("A is your B") == 1  # The two first reviews have opposite sides.
    Rating.objects.filter(question="reason").delete()
    assert "A is your B" not in client.get(page.request["PATH_INFO"]).text


def test_an_unanswerable_item_is_finished_and_has_no_value():
    study, _, client, page = expert_after("tie")
    client.post(page.request["PATH_INFO"], {"unanswerable": "", "reason": "The case is cut off."})
    assert list(Verdict.objects.values_list("value", "method")) == [(None, "unanswerable")]
    assert [item.state for item in take_snapshot(study, None).items] == ["unanswerable"]
    assert not progress_of(study).unfinished


def test_the_second_stage_waits_for_the_experts_own_reviews_of_the_case():
    study = open_study(answer_file(1, SYSTEMS), planning={"repeat_share": 1, "repeat_distance": 0})
    *others, expert = reviewers(study)
    for other, target in zip(others, ("answer_1", "answer_2"), strict=True):
        work(other, lambda a, target=target: vote(a, target))
    steps = []
    while isinstance(step := next_step(expert), ToReview):
        steps.append(Assignment.objects.get(token=step.token))
        before = own_progress(expert)
        complete_review(steps[-1], vote(steps[-1], "tie"))
        # Until then, nothing tells them that a review of theirs made no majority.
        assert own_progress(expert).left == before.left - 1
        assert may_correct(Assignment.objects.get(token=step.token))
    assert isinstance(step, ToDecide)
    assert sorted(done.purpose[0] for done in steps) == list("affrr")


def test_having_read_reviews_the_expert_gets_no_more_first_reviews_of_the_case():
    study, third, _, _ = expert_after("tie")
    assert decide(third, None, "Unclear.")
    add_answers(study, None, answer_file(1, SYSTEMS))
    normalise_answers(newest_run(study))
    create_batch(study, None, 1)
    sweep("reviews")
    assert Assignment.objects.firsts().count() == 6
    assert not third.reviewer.assignments.firsts().exists()


def correct_a_first_review(study, to):
    first = Assignment.objects.get(slot=1)
    ask_to_correct(first, vote(first, to), "A slip.")
    judge = join(study, "Judge")
    assert rule(Objection.objects.get(token=next_step(judge).token), judge, "accepted", "Fine.")


def test_a_decision_on_reviews_that_have_since_changed_is_asked_for_again():
    study, third, client, page = expert_after("tie")
    seen = re.search(r'name="revisions" value="(\d+)"', page.text)[1]
    correct_a_first_review(study, "both_bad")
    decision = vote(third, "answer_1") | {"reason": "Review 1 is right.", "revisions": seen}
    assert "has just been corrected" in client.post(page.request["PATH_INFO"], decision).text
    assert not Verdict.objects.exists()


def test_a_correction_that_calls_back_an_expert_who_has_left_asks_for_another():
    study, third, _, _ = expert_after("answer_1")
    remove_member(third.reviewer, None)
    correct_a_first_review(study, "tie")
    sweep("reviews")
    assert progress_of(study).items_stranded == 1
    assert take_next(join(study, "Late")).purpose == "adjudication"


def test_any_new_conflict_ends_a_second_stage_so_that_none_tells_the_source():
    _, third, _, _ = expert_after("tie")
    set_background(third.reviewer, third.reviewer, Background(), ["An unrelated firm"])
    assert not isinstance(next_step(third.reviewer), ToDecide)
