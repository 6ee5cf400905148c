import re
from datetime import UTC, datetime, timedelta

import pytest
from django.test import Client

from adjudication.disputes.completion import complete_review
from adjudication.models import Dispute
from cases.membership.links import issue_link
from reviews.models import Assignment, Mark, Objection, Rating
from tests.support.studies import (
    answer_file,
    click,
    open_study,
    reviewers,
    sign_in,
    take_next,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _stopped_clock(time_machine):
    time_machine.move_to(datetime(2030, 3, 4, 12, tzinfo=UTC), tick=False)


def at_work(study):
    reviewer = Assignment.objects.filter(reviewer__study=study).first().reviewer
    item = take_next(reviewer)
    return sign_in(reviewer), item, f"/review/{item.token}/"


def autosave(client, address, active=0, **fields):
    fields = {f"pair-{name}": value for name, value in fields.items()}
    return client.post(f"{address}draft/", {"changed": list(fields), "active": active, **fields})


def test_two_tabs_add_to_one_draft_and_a_late_autosave_changes_nothing():
    client, item, address = at_work(open_study())
    autosave(client, address, reason="Clearer")
    assert autosave(client, address, preference="b").json() == {
        "state": "saved",
        "draft": {"pair-preference": ["b"], "pair-reason": ["Clearer"]},
    }
    client.post(address, {"pair-preference": "tie"})
    assert autosave(client, address, 60, preference="a").json()["state"] == "gone"
    item.refresh_from_db()
    assert (item.draft, Rating.objects.get().value) == ({"pair-preference": ["tie"]}, "tie")


def test_a_form_posted_after_the_sign_in_expired_is_there_after_signing_in():
    _, item, address = at_work(open_study())
    browser = Client()
    assert browser.post(address, {"pair-reason": "A long thought"}).url.startswith("/sign-in/")
    item.refresh_from_db()
    assert item.draft is None  # Nobody writes to a study without signing in.
    browser.post(f"/sign-in/{issue_link(item.reviewer)}/")
    assert "A long thought" in browser.get(address).text


def test_an_item_that_is_put_off_comes_last_and_its_draft_outlasts_a_break(time_machine):
    study = open_study(breaks={"items_a_sitting": 3})
    client, item, address = at_work(study)
    page = client.post(address, {"pair-reason": "Look it up", "detour": "later"}, follow=True)
    assert page.request["PATH_INFO"] != address
    assert len(work(item.reviewer, click("tie"))) == 3
    assert "Time for a break" in client.get(address, follow=True).text
    time_machine.shift(timedelta(minutes=10))
    assert "Look it up" in client.get(f"/studies/{study.slug}/next/", follow=True).text


def test_active_time_is_what_the_page_reports_and_never_more_than_has_passed(time_machine):
    client, item, address = at_work(open_study())
    time_machine.shift(timedelta(minutes=30))
    autosave(client, address, 40, reason="So far")
    time_machine.shift(timedelta(seconds=5))
    client.post(address, {"pair-preference": "a", "active": "900"})
    item.refresh_from_db()
    assert item.seconds == 45


def disputed():
    study = open_study(answer_file(1))
    client, item, address = at_work(study)
    other = take_next(Assignment.objects.exclude(pk=item.pk).get().reviewer)
    complete_review(other, vote(other, "answer_1"))
    marked = {"mark-side": "a", "mark-quote": "0 days", "mark-tag": "unsafe_advice"}
    page = client.post(
        address, vote(item, "answer_2") | marked | {"mark-comment": "<i>"}, follow=True
    )
    return client, item, re.search(r'href="(\S+/undo/)"', page.text)[1]


def test_an_undone_slip_is_a_revision_and_ends_the_dispute_that_it_caused():
    client, item, undo = disputed()
    page = client.get(undo).text
    assert f'value="{vote(item, "answer_2")["pair-preference"][0]}" checked' in page
    assert ">0 days</textarea>" in page
    for _ in range(2):
        assert "Review saved" in client.post(undo, vote(item, "answer_1"), follow=True).text
    assert [r.ratings.get().value for r in item.reviews.order_by("pk")] == ["answer_2", "answer_1"]
    assert (item.item.verdicts.get().method, Dispute.objects.count()) == ("agreement", 0)
    assert not Assignment.objects.filter(purpose="adjudication").exists()


@pytest.mark.parametrize("ending", ["a third expert opens it", "five minutes pass"])
def test_a_late_undo_becomes_a_request_for_a_correction(ending, time_machine):
    client, item, undo = disputed()
    if ending == "five minutes pass":
        time_machine.shift(timedelta(minutes=5))
    else:
        take_next(Assignment.objects.get(purpose="adjudication").reviewer)
    page = client.post(undo, {"pair-preference": "tie"}).text
    assert "too late to undo" in page
    assert 'value="tie" checked' in page
    assert item.reviews.count() == 1
    client.post(
        re.search(r'action="(\S+/correct/)"', page)[1], vote(item, "tie") | {"reason": "Slip"}
    )
    assert Objection.objects.get().about == "correction"


def test_marks_reach_the_adjudicator_on_the_side_where_they_see_that_answer():
    _, item, _ = disputed()
    third = take_next(Assignment.objects.get(purpose="adjudication").reviewer)
    page = sign_in(third.reviewer).post(f"/review/{third.token}/", vote(third, "tie"), follow=True)
    assert Mark.objects.get().target == ("answer_2" if item.swapped else "answer_1")
    side = "A" if third.swapped == item.swapped else "B"
    assert re.search(rf"· {side} <span.*>Unsafe advice<", page.text)
    assert re.search(r"0 days</q>.*Comment: &lt;i&gt;", page.text, re.S)


def test_home_gives_the_time_left_at_ones_own_pace_and_the_record_the_hours(time_machine):
    study = open_study(answer_file(30), breaks={"items_a_sitting": 8})
    client = sign_in(reviewer := reviewers(study)[0])

    def slowly(_):
        time_machine.shift(timedelta(seconds=90))
        return {"pair-preference": ["tie"]}

    work(reviewer, slowly, limit=6)
    home = " ".join(client.get("/").text.split())
    assert "6 done, 14 to do. That is about 21 minutes at your pace." in home
    assert "Your next break comes after 2 reviews." in home
    record = client.get(f"/studies/{study.slug}/contribution/")
    assert re.findall("<td>(.*?)</td>", record.text)[:2] == ["6", "0.15"]
    assert record["Content-Disposition"].startswith("attachment")


def test_changes_that_waited_on_a_device_replace_nothing_newer():
    client, _, address = at_work(open_study())
    autosave(client, address, preference="a", reason="Second thoughts")
    old = {"pair-preference": "b", "pair-reason": "First thoughts"}
    for _ in range(2):
        reply = client.post(f"{address}draft/", {"changed": list(old), "age": 3600, **old})
    assert reply.json()["draft"] == {
        "pair-preference": ["a"],
        "pair-reason": ["Second thoughts\n\nFirst thoughts"],
    }


def test_a_form_with_an_outdated_token_can_be_sent_again():
    client, _, address = at_work(open_study())
    client.handler.enforce_csrf_checks = True
    page = client.post(address, {"pair-preference": "tie", "pair-reason": "Alike"})
    assert (page.status_code, Rating.objects.count()) == (403, 0)
    again = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', page.text))
    assert "Review saved" in client.post(address, again, follow=True).text
    assert "Alike" not in client.post("/account/", {"email": "Alike"}).text
