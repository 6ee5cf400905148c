import pytest

from adjudication.models import Verdict
from cases.models.sealed import Source
from reviews.models import Assignment, Mark, Rating, Review
from tests.frontend.api.calls import Program
from tests.support.studies import ADVICE, SYSTEMS, answer_file, click, open_study, reviewers, work

pytestmark = pytest.mark.django_db
TIE = {"values": {"pair-preference": "tie"}}


def begin(study, number=0):
    program = Program(reviewers(study)[number])
    return program, lambda: program.post(f"studies/{study.slug}/next")


def test_after_consent_each_vote_is_stored_once_and_for_the_answer_that_was_meant():
    study = open_study(answer_file(12), consenting=False)
    me, step = begin(study)
    consent = step()["url"]
    assert me.refused("post", consent, {"digest": "another text"}) == (409, "refused")
    me.post(consent, {"digest": me.get(consent)["digest"]})
    sides = set()
    while url := step()["url"]:
        answers = me.get(url)["item"]["answers"]
        [side] = [each["side"] for each in answers if ADVICE[0] in each["parts"][0]["html"]]
        vote = {"values": {"pair-preference": side}}
        vote["marks"] = [{"side": side, "quote": "drink water", "tag": "wrong_fact"}]
        assert [me.post(url, vote)["outcome"] for _ in range(2)] == ["stored", "already_stored"]
        assert me.refused("post", url, TIE) == (409, "earlier_stands")
        assert me.refused("get", url) == (409, "refused")
        sides.add(side)
    assert (sides, Review.objects.count()) == ({"a", "b"}, 8)
    for review in Review.objects.all():
        target = review.ratings.get().value
        assert (
            Source.objects.get(answer=getattr(review.assignment.item, target)).system.name
            == SYSTEMS[0]
        )
        assert Mark.objects.get(review=review).target == target


def test_a_review_that_is_not_stored_is_an_error_and_stays_as_a_draft():
    me, step = begin(open_study(breaks={"least_seconds": 60}))
    url, unfinished = step()["url"], {"values": {"pair-reason": "Safer."}}
    [problem] = me.send("post", url, unfinished).json()["error"]["problems"]
    assert problem == {"field": "pair-preference", "message": "Choose one option."}
    assert me.get(url)["draft"]["values"] == {"pair-reason": ["Safer."]}
    assert me.refused("post", url, TIE) == (409, "too_soon")
    assert me.get(url)["draft"]["values"] == {"pair-preference": ["tie"]}
    assert not Review.objects.exists()


def test_numbers_and_checklists_are_stored_as_sent_and_a_misspelt_name_is_refused():
    questions = [
        {"name": "dose", "label": "Dose?", "type": "number", "minimum": 0, "maximum": 2000},
        {"name": "faults", "label": "Faults?", "type": "multiple", "options": ["Vague", "Long"]},
    ]
    me, step = begin(open_study(template="rubric", form={"questions": questions}))
    url = step()["url"]
    for wrong in ({"a-fault": [2]}, {"a-faults": True}, {"a-faults": [3]}):
        assert me.refused("post", url, {"values": {"a-dose": 1, **wrong}}) == (400, "invalid")
    me.post(url, {"values": {"a-dose": 1.125, "a-faults": [2]}})
    stored = dict(Rating.objects.values_list("question", "value"))
    assert stored == {"dose": 1.125, "faults.1": "no", "faults.2": "yes"}


def test_a_third_expert_reads_the_other_reviews_only_after_giving_their_own():
    study = open_study(answer_file(1))
    firsts = [member for member in reviewers(study) if member.assignments.exists()]
    for member, option in zip(firsts, "ab", strict=True):
        work(member, lambda a, o=option: click("ab"[a.swapped == (o == "a")])(a))
    [number] = [n for n, member in enumerate(reviewers(study)) if member not in firsts]
    me, step = begin(study, number)
    url = step()["url"]
    assert me.refused("get", url.replace("/reviews/", "/decisions/")) == (409, "refused")
    me.post(url, TIE)
    hearing = me.get(url := step()["url"])
    [row] = hearing["reviews"]["rows"]
    assert sorted(row["said"]) == ["Answer A", "Answer B", "Tie"]
    assert "Reviewer" not in str(hearing)
    decision = {"values": {"pair-preference": "both_bad"}, "reason": "Neither is safe."}
    assert me.refused("post", url, decision | {"revisions": 2}) == (400, "invalid")
    me.post(url, decision | {"revisions": hearing["revisions"]})
    assert Verdict.objects.get(question="preference").value == "both_bad"


def test_an_objection_is_ruled_on_and_its_outcome_comes_as_a_notice():
    study = open_study(answer_file(1))
    order = sorted(range(3), key=lambda n: not reviewers(study)[n].assignments.exists())
    (me, step), (judge, judges_step) = begin(study, order[0]), begin(study, order[2])
    url = step()["url"]
    me.post(f"{url}/objection", {"about": "item", "reason": "It is cut off."})
    me.post(url, TIE)
    work(reviewers(study)[order[1]], click("tie"))
    ruling = judges_step()
    assert (ruling["step"], judge.get(ruling["url"])["reason"]) == ("ruling", "It is cut off.")
    judge.post(ruling["url"], {"outcome": "annulled", "reason": "So it is."})
    notice = step()["url"]
    assert "The adjudicator: So it is." in me.get(notice)["lines"]
    me.post(notice)
    assert step()["step"] == "wait"


def test_a_review_of_a_skipped_item_is_kept_and_said_not_to_count():
    me, step = begin(open_study())
    url = step()["url"]
    me.post(f"{url}/skip", {"reason": "faulty"})
    assert step()["url"] != url
    assert me.post(url, TIE) == {"outcome": "not_counted"}
    assert (Review.objects.count(), Assignment.objects.counted().count()) == (1, 0)
