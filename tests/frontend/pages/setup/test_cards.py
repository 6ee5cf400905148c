import pytest

from reviews.setup.launch import launch
from reviews.setup.purposes import placing_of
from tests.frontend.pages.setup.drafts import Draft, fields_in
from tests.support.studies import amend_with, close, sweep

pytestmark = pytest.mark.django_db


def test_cards_are_free_in_a_draft_and_the_launch_page_says_what_it_freezes():
    draft = Draft().fill()
    assert f"{draft.address}cards/" in draft.get().text
    before = draft.get("launch/").text
    assert "Plan: comparisons, sample size, why this sample size" in before
    assert "Purpose card: all of it." in before
    assert "Snapshots: 2 systems" in before

    assert "at most 2000" in draft.resend("cards/", data__source="x" * 2001).text
    draft.resend("cards/", registration__sample_size="120", purpose__users="Nurses\r\n<b>GPs</b>")
    draft.resend("systems/", **{"s0-temperature": "0"})
    assert draft.study.protocol["cards"]["purpose"]["users"] == "Nurses\n<b>GPs</b>"
    assert not draft.study.amendments.exists()
    after = draft.get("launch/").text
    assert "120 cases" in after
    assert "“Which answer is better?”" in after
    assert "Plan: comparisons, why this sample size" in after
    assert "Purpose card: purpose, rung of evidence, patients, " in after
    assert "Snapshots: 1 system," in after


def test_after_the_launch_a_change_is_an_amendment_that_overwrites_no_other():
    draft = Draft().fill()
    draft.resend("cards/", purpose__category="Triage", purpose__rung="pilot")
    assert placing_of(draft.study) == ("Triage", "pilot")
    draft.resend("cards/", purpose__users='Nurses\r\n"""GPs\\')
    launch(draft.study)
    sweep("reviews")
    assert "already has" in draft.resend("cards/", reason="None.").text
    refused = draft.resend("cards/", data__ethics="REC 12")
    assert "Give a reason" in refused.text
    assert fields_in(refused.text)["data__ethics"] == "REC 12"

    stale = draft.get("cards/")
    amend_with(draft.study, registration={"sample_size": 9})
    assert "has been made since" in draft.resend("cards/", stale, reason="Late.").text
    draft.resend("cards/", data__ethics="REC 12", reason="Approved.")
    assert [a.sections for a in draft.study.amendments.all()] == [["registration"], ["cards"]]

    last = draft.get("cards/")
    close(draft.study)
    draft.resend("cards/", last, data__ethics="REC 13", reason="Too late.")
    assert draft.study.protocol["cards"]["data"]["ethics"] == "REC 12"
