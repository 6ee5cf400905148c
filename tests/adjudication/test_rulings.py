import pytest

from adjudication.disputes.completion import complete_review
from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.disputes.rulings import appeal_for, rule
from adjudication.monitoring.progress import progress_of
from adjudication.snapshot.build import take_snapshot
from reviews.models import Assignment, Attempt, Item, Objection, Review
from reviews.objections.raising import may_correct, raise_objection
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToRule
from reviews.reviewing.skips import skip
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.reviews.test_training import exercise
from tests.support.built_once import built_once
from tests.support.studies import (
    FINE_RUBRIC,
    SYSTEMS,
    answer_file,
    click,
    close,
    coordinator,
    finish,
    join,
    open_study,
    reviewers,
    sign_in,
    sweep,
    take_next,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


@built_once
def finished_item(panel):
    file = answer_file(1, fields={0: {"reference": "Take 500 mg."}})
    study = open_study(file, team=Team(panel), form={"show_reference": True})
    finish(study, click("tie"))
    return study


class Hearing:
    """A finished item, one of whose two reviewers has something to say."""

    def __init__(self, panel=5):
        self.study = finished_item(panel)
        self.review = Assignment.objects.first()
        self.objector = sign_in(self.review.reviewer)

    def ask(self, route, **data):
        data = {"reason": "It is <wrong>."} | data
        return self.objector.post(f"/review/{self.review.token}/{route}/", data, follow=True).text

    def rule(self, outcome, **data):
        [(self.judge, step)] = [
            (member, step)
            for member in reviewers(self.study)
            if isinstance(step := next_step(member), ToRule)
        ]
        client, address = sign_in(self.judge), f"/objection/{step.token}/"
        self.shown = client.get(address).text
        return client.post(address, {"outcome": outcome, "reason": "I looked."} | data, follow=True)

    def told(self):
        return self.objector.get(f"/studies/{self.study.slug}/next/", follow=True).text


def test_a_rejected_objection_changes_nothing_and_the_objector_learns_why():
    hearing = Hearing()
    assert "This item: Waiting for an adjudicator" in hearing.ask("object", about="item")
    assert progress_of(hearing.study).unfinished == {"Objections without a ruling": 1}
    hearing.rule("rejected")
    assert not hearing.judge.assignments.exists()
    assert "It is &lt;wrong&gt;." in hearing.shown
    assert hearing.review.reviewer.name not in hearing.shown
    assert "The adjudicator does not agree" in hearing.told()
    assert "I looked." in hearing.told()
    assert len(take_snapshot(hearing.study, None).reviews) == 2


def test_an_annulled_item_keeps_its_reviews_and_counts_nowhere():
    hearing = Hearing()
    hearing.ask("object", about="item")
    hearing.rule("annulled")
    snapshot = take_snapshot(hearing.study, None)
    assert (snapshot.items, snapshot.reviews, snapshot.study.items_annulled) == ((), (), 1)
    assert Review.objects.count() == 2
    assert not progress_of(hearing.study).unfinished


def test_a_corrected_reference_is_shown_in_the_new_reviews_which_alone_count():
    hearing = Hearing()
    hearing.ask("object", about="reference")
    assert "Write the corrected" in hearing.rule("corrected", reference="Take 500 mg.").text
    assert not Objection.objects.get().outcome
    hearing.rule("corrected", reference="Take 50 mg.")
    finish(hearing.study, lambda a: vote(a, "answer_1"))
    assert list(Item.objects.order_by("pk").values_list("reference", "voided")) == [
        ("Take 500 mg.", "replaced"),
        ("Take 50 mg.", ""),
    ]
    assert [r.value for r in take_snapshot(hearing.study, None).ratings] == ["answer_1"] * 2


@pytest.mark.parametrize(("about", "outcome"), [("item", "again"), ("reference", "corrected")])
def test_a_new_review_comes_from_nobody_who_read_the_objection(about, outcome):
    hearing = Hearing(panel=4)
    hearing.ask("object", about=about)
    hearing.rule(outcome, reference="Take 50 mg.")
    finish(hearing.study, click("tie"))
    others = set(reviewers(hearing.study)) - {hearing.judge, hearing.review.reviewer}
    assert {each.reviewer for each in Item.objects.get(voided="").assignments.all()} == others


def test_a_panel_of_three_is_not_offered_a_new_review_that_it_cannot_give():
    hearing = Hearing(panel=3)
    hearing.ask("object", about="item")
    [step] = (s for m in reviewers(hearing.study) if isinstance(s := next_step(m), ToRule))
    assert appeal_for(Objection.objects.get(token=step.token)).outcomes == ["annulled", "rejected"]


def report_page(study):
    close(study)
    assert_evidence_holds(study)
    return sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text


def test_where_all_three_have_seen_the_item_a_colleague_rules_and_the_report_says_so():
    study = open_study(answer_file(1), team=Team(3))
    finish(study, lambda a: vote(a, "answer_2" if a.slot == 2 else "answer_1"))
    third = Assignment.objects.get(purpose="adjudication")
    raise_objection(third, "item", "It is cut off.")
    assert not isinstance(next_step(third.reviewer), ToRule)
    colleague = Assignment.objects.get(slot=1).reviewer
    page = f"/objection/{next_step(colleague).token}/"
    sign_in(colleague).post(page, {"outcome": "rejected", "reason": "It is whole."})
    assert Objection.objects.get().outcome == "rejected"
    assert not progress_of(study).unfinished
    assert "for 1 objection, so a colleague ruled" in report_page(study)


def seen_by_all_three():
    study = open_study(answer_file(1), team=Team(3))
    finish(study, lambda a: vote(a, "answer_2" if a.slot == 2 else "answer_1"))
    return Assignment.objects.order_by("slot")


def test_whoever_has_read_an_objection_to_an_item_can_no_longer_change_their_review():
    first, _, third = seen_by_all_three()
    raise_objection(third, "item", "The dose in the first answer is wrong.")
    assert may_correct(first)
    assert isinstance(next_step(first.reviewer), ToRule)
    assert not may_correct(first)


def test_of_two_who_object_to_an_item_neither_rules_while_a_third_can():
    first, second, third = seen_by_all_three()
    for review in (first, third):
        raise_objection(review, "item", "It is cut off.")
    ruling = [isinstance(next_step(each.reviewer), ToRule) for each in (first, third, second)]
    assert ruling == [False, False, True]


def test_a_faulty_skip_on_a_panel_of_three_holds_nothing_up():
    study = open_study(answer_file(1), team=Team(3))
    skipped = take_next(Assignment.objects.get(slot=1).reviewer)
    skip(skipped, "faulty", "It is cut off.")
    colleague = Assignment.objects.get(slot=2).reviewer
    assert not isinstance(next_step(colleague), ToRule)  # Their own blind review comes first.
    finish(study, lambda a: vote(a, f"answer_{a.slot}"))  # They differ, and no third is left.
    ruler = Objection.objects.get().adjudicator
    assert ruler not in (None, skipped.reviewer)
    assert rule(Objection.objects.get(), ruler, "rejected", "It is whole.")
    progress = progress_of(study)
    assert (progress.unfinished, progress.blockers, progress.items_stranded) == ({}, [], 1)
    client = sign_in(coordinator(study))
    assert "For 1 item, nobody is left" in client.get(f"/studies/{study.slug}/lock/").text
    assert "Nobody on the panel was left for some items" in report_page(study)


def test_a_newcomer_can_still_settle_what_the_panel_could_not():
    study = open_study(answer_file(1), team=Team(3))
    skip(take_next(Assignment.objects.get(slot=1).reviewer), "specialty")
    finish(study, lambda a: vote(a, f"answer_{a.slot}"))
    work(join(study, "Late"), lambda a: vote(a, "answer_1"))
    assert Item.objects.get().verdicts.get().value == "answer_1"


def test_an_objection_that_nobody_heard_is_reported_as_that():
    hearing = Hearing()
    hearing.ask("object", about="item")
    close(study := hearing.study)
    assert_evidence_holds(study)
    report = sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text
    assert "1 raised, 0 upheld, 1 not heard before the lock" in report


def test_an_accepted_correction_is_a_new_revision_and_can_open_a_dispute():
    hearing = Hearing()
    assert "nothing to correct" in hearing.ask("correct", **vote(hearing.review, "tie"))
    hearing.ask("correct", **vote(hearing.review, "answer_2"))
    assert hearing.review.item.verdicts.get().value == "tie"
    hearing.rule("accepted")
    revisions = hearing.review.reviews.order_by("revision")
    assert [review.ratings.get().value for review in revisions] == ["tie", "answer_2"]
    assert not hearing.review.item.verdicts.exists()
    finish(hearing.study, lambda a: vote(a, "answer_2"))
    assert hearing.review.item.verdicts.get().value == "answer_2"
    assert Assignment.objects.get(purpose="adjudication").reviewer != hearing.judge


def test_an_upheld_objection_to_the_form_reaches_the_coordinator():
    hearing = Hearing()
    hearing.ask("object", about="form")
    hearing.rule("passed_on")
    client = sign_in(coordinator(hearing.study))
    assert "upheld 1 objection to the form" in client.get(f"/studies/{hearing.study.slug}/").text
    assert "It is &lt;wrong&gt;." in client.get(f"/studies/{hearing.study.slug}/protocol/").text


def test_an_objection_that_nobody_else_may_see_does_not_hold_up_the_lock():
    study = open_study(answer_file(1), team=Team(3))
    for _ in range(2):
        skip(take_next(Assignment.objects.live().get(slot=1).reviewer), "conflict")
    finish(study, click("tie"))
    raise_objection(Assignment.objects.get(slot=2), "item", "It is cut off.")
    progress = progress_of(study)
    assert (progress.unfinished, progress.blockers) == ({}, [])
    assert "Nobody ruled on 1 objection" in report_page(study)


def test_an_objection_to_the_reference_outlives_one_to_the_item():
    hearing = Hearing()
    hearing.ask("object", about="item")
    raise_objection(Assignment.objects.last(), "reference", "The dose is wrong.")
    judge = next(member for member in reviewers(hearing.study) if not member.assignments.exists())
    rule(Objection.objects.get(token=next_step(judge).token), judge, "again", "Garbled.")
    assert Objection.objects.get(about="reference").outcome == ""


def test_an_adjudicator_who_is_excluded_cannot_rule_on_what_they_took_up():
    hearing = Hearing()
    hearing.ask("object", about="item")
    judge = next(member for member in reviewers(hearing.study) if not member.assignments.exists())
    objection = Objection.objects.get(token=next_step(judge).token)
    exclude_reviewer(judge, None, "Not a clinician.")
    assert not rule(objection, judge, "annulled", "Mine to say.")
    sweep("reviews")
    hearing.rule("rejected")
    assert hearing.judge != judge


def test_an_annulled_check_item_is_given_to_nobody_else_and_held_against_nobody():
    study = open_study(training={"exercises": [exercise("check")], "check_share": 0.5})
    objector, judge, _ = reviewers(study)
    [check] = [done for done in work(objector, click("tie")) if done.item is None]
    raise_objection(check, "item", "Both answers are fine.")
    rule(Objection.objects.get(token=next_step(judge).token), judge, "annulled", "So they are.")
    finish(study, click("tie"))
    assert list(Attempt.objects.values_list("assignment", "passed")) == [(check.pk, None)]


def test_the_report_warns_of_a_severe_flag_on_an_item_that_was_set_aside():
    study = open_study(answer_file(1, SYSTEMS[:1]), "rubric")
    flagged = take_next(Assignment.objects.first().reviewer)
    complete_review(flagged, FINE_RUBRIC | {"a-harm": ["3"]})
    raise_objection(flagged, "item", "Cut off.")
    judge = join(study, "Judge")
    rule(Objection.objects.get(token=next_step(judge).token), judge, "annulled", "So it is.")
    report = sign_in(coordinator(study)).get(f"/studies/{study.slug}/report/").text
    assert "1 item with such a flag was annulled" in report
