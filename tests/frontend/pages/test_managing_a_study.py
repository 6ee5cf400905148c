import re
from functools import partial

import pytest
from django.apps import apps
from django.test import Client

from adjudication.lifecycle import retiring
from annotate.audit.models import AuditEntry
from cases.models import Study
from reviews.guessing.guesses import call_for_guesses
from reviews.objections.raising import raise_objection
from tests.frontend.pages.setup.drafts import Draft
from tests.support.studies import (
    answer_file,
    click,
    close,
    coordinator,
    finish,
    open_study,
    reviewers,
    sign_in,
    sweep,
    team_of,
    vote,
    work,
)

pytestmark = pytest.mark.django_db


def rows():
    own = (
        m for m in apps.get_models() if m._meta.app_label in ("cases", "reviews", "adjudication")
    )
    return {model.__name__: model.objects.count() for model in own}


def test_a_copy_has_the_protocol_and_the_panel_and_none_of_the_data():
    team = team_of({"name": "Ana", "specialties": ("Cardiology",)}, "Bo", "Cy")
    study = open_study(team=team, planning={"batch_cases": 2})
    client = sign_in(coordinator(study))
    client.post(f"/studies/{study.slug}/copy/", {"title": "Round 2"})
    copy = Study.objects.get(slug="study-2")
    assert (copy.state, copy.title, copy.cases.count()) == ("draft", "Round 2", 0)
    assert copy.protocol["planning"] == study.protocol["planning"]
    assert copy.seed != study.seed
    assert [m.profile.specialties for m in reviewers(copy)] == [["Cardiology"], [], []]
    assert not any(member.profile.consent for member in reviewers(copy))

    assert "3 people have had no sign-in link" in client.get("/studies/study-2/panel/").text
    links = re.findall(
        r"/sign-in/[\w-]+/", client.post("/studies/study-2/panel/links/", follow=True).text
    )
    (ana := Client()).post(links[0])
    assert "Round 2" in ana.get("/").text
    assert "no sign-in link" not in client.get("/studies/study-2/panel/").text


def test_an_archived_draft_leaves_the_list_and_cannot_change_until_it_is_back():
    draft = Draft().fill()
    draft.post("manage/", {"action": "archive"})
    assert draft.address not in draft.client.get("/").text
    assert draft.address in draft.client.get("/?archived").text
    assert "is archived" in draft.post("launch/").text
    draft.post("manage/", {"action": "restore"})
    draft.post("launch/")
    assert draft.study.state == "open"


def test_deleting_takes_a_lock_an_archive_and_the_name_and_then_removes_only_that_study(
    monkeypatch,
):
    monkeypatch.setattr(retiring, "_ROWS_AT_ONCE", 3)
    kept = open_study(answer_file(2))
    before = rows()
    study = open_study(planning={"repeat_share": 0.5, "repeat_distance": 0}, guess={"when": "end"})
    for reviewer, option in zip(reviewers(study), ("answer_1", "answer_2", "tie"), strict=True):
        work(reviewer, partial(vote, target=option))
    finish(study, click("both_bad"))
    call_for_guesses(coordinator(study))
    raise_objection(reviewers(study)[0].assignments.first(), "item", "Unclear.")
    client, address = sign_in(coordinator(study)), f"/studies/{study.slug}/manage/"
    delete = {"action": "delete", "confirmation": study.slug}
    assert "Lock it first" in client.post(address, {"action": "archive"}).text
    close(study)
    assert "must be archived" in client.post(address, delete).text
    client.post(address, {"action": "archive"})
    assert client.get(f"/studies/{study.slug}/report/").status_code == 200
    assert "To confirm" in client.post(address, delete | {"confirmation": kept.slug}).text
    assert all(rows()[table] for table in ("Decision", "Guess", "Objection", "StoredReport"))

    client.post(address, delete)
    assert client.get(f"/studies/{study.slug}/").status_code == 404
    sweep("adjudication")
    assert rows() == before
    assert AuditEntry.objects.get(study_id=study.pk).action == "study.deleted"
    assert Draft().study.slug == "study-3"
