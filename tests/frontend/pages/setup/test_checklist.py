import re

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from PIL import Image

from annotate.errors import Refusal
from cases.importing.people.rows import PersonRow
from cases.membership.links import issue_link, use_link
from cases.models import Answer
from reviews.models import Assignment
from reviews.objections.raising import raise_objection
from reviews.panel.invitations import invite
from reviews.panel.unblinded_reviewer import join_pilot
from reviews.setup.additions import add_answers, clear_draft
from reviews.setup.checklist import checklist_of
from reviews.setup.drafting import copy_study
from tests.frontend.pages.setup.drafts import Draft
from tests.support.studies import (
    ADVICE,
    SYSTEMS,
    answer_file,
    consent,
    reviewers,
    sign_in,
    sweep,
    take_next,
)

pytestmark = pytest.mark.django_db


def blocking(draft):
    return [step.name for step in checklist_of(draft.study) if step.blocks]


def test_the_launch_waits_for_each_step_that_the_checklist_marks():
    draft = Draft()
    assert blocking(draft) == ["answers", "panel"]
    assert "No answers yet" in draft.post("launch/").text
    add_answers(draft.study, draft.member, answer_file(4))
    invite(draft.study, draft.member, [PersonRow("Ana"), PersonRow("Bo")])
    assert blocking(draft) == ["blinding", "panel"]
    assert "Invite 1 more" in draft.get().text
    invite(draft.study, draft.member, [PersonRow("Cy")])
    assert "being blinded" in draft.post("launch/").text
    assert "has not opened yet" in sign_in(reviewers(draft.study)[0]).get("/").text
    sweep("cases")
    assert "in the past" in draft.post("launch/", {"deadline": "2001-01-01"}).text
    assert (blocking(draft), draft.study.state) == ([], "draft")

    assert "Are we on time?" in draft.post("launch/", {"deadline": "2999-01-01"}).text
    draft.post("launch/")  # a second click
    assert str(draft.study.batches.get().deadline) == "2999-01-01"


def test_every_page_of_an_empty_draft_opens():
    draft = Draft()
    links = set(re.findall(f'href="{draft.address}([^"]*)"', draft.get().text))
    assert len(links) >= 10
    sweep()
    assert {link: draft.get(link).status_code for link in links} == dict.fromkeys(links, 200)


def test_the_outline_is_the_work_that_the_launch_then_plans():
    draft = Draft().fill(answer_file(5, SYSTEMS), reviewers=5)
    settings = {"planning__reviews_per_item": 3, "planning__repeat_share": 0}
    figures = re.findall(r"<dd>([\d.]+)", draft.resend("plan/", **settings).text)
    assert (figures[0], figures[1], figures[3]) == ("15", "45", "9")
    draft.post("launch/")
    sweep("reviews")
    assert Assignment.objects.count() == 45


def test_a_new_style_blinds_the_answers_again_before_the_launch():
    draft = Draft().fill(answer_file(1, texts={(0, 0): "Do this:\n\n* Rest\n* Drink"}))
    draft.resend("plan/", blinding__style="uniform")
    assert blocking(draft) == ["blinding"]
    sweep("cases")
    assert blocking(draft) == []
    assert any("\n" in answer.released.markdown("final") for answer in Answer.objects.all())


def test_a_baseline_is_needed_and_then_chosen_by_the_key_holder():
    draft = Draft().fill(answer_file(2, SYSTEMS))
    assert "none is marked" in draft.resend("plan/", planning__pairs="baseline").text
    both = {"s0-baseline": "on", "s1-baseline": "on"}
    assert "Exactly one" in draft.resend("systems/", **both).text
    draft.resend("systems/", **{"s0-baseline": "on"})
    assert blocking(draft) == []
    assert re.findall(r"<dd>(\d+)", draft.get("plan/").text)[0] == "4"


def test_a_trial_shows_real_items_checks_the_form_and_leaves_no_row(tmp_path):
    Image.new("RGB", (4, 4)).save(image := tmp_path / "scan.png")
    draft = Draft().fill(answer_file(2, images=(image,)))

    def rows():
        return {model: model.objects.count() for model in apps.get_models()}

    before, page = rows(), draft.get("try/1/").text
    assert all(advice in page for advice in ADVICE[:2])
    assert draft.client.get(re.search('<img src="(.*?)"', page)[1])["Content-Type"] == "image/png"
    assert "Choose one option" in draft.post("try/1/", {"pair-reason": "Hm"}).text
    after = draft.post("try/1/", {"pair-preference": "a"}).text
    assert "Nothing was stored" in after
    assert "complaint 1" in after
    assert rows() == before


def test_the_protocol_is_downloaded_edited_and_uploaded():
    draft = Draft().fill()
    text = draft.get("protocol.toml").text.replace("batch_cases = 50", "batch_cases = 7")

    def upload(content):
        return draft.resend("protocol/", file=SimpleUploadedFile("p.toml", content)).text

    refused = upload(text.replace("batch_cases", "bach_cases").encode())
    assert "planning.bach_cases: there is no such setting" in refused
    assert "bach_cases = 7" in refused
    assert "UTF-8" in upload(text.encode("utf-16"))
    upload(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert draft.study.protocol["planning"]["batch_cases"] == 7


def test_a_coordinator_who_hands_over_the_key_reads_no_answer_and_no_system():
    draft = Draft()
    link = re.search(r"/sign-in/[\w-]+/", draft.post("key-holder/", {"name": "Dr Key"}).text)[0]
    draft.fill()
    (holder := Client()).post(link)
    assert ADVICE[0] in holder.get(f"{draft.address}try/1/").text
    pages = "".join(draft.get(page).text for page in ("", "try/1/", "plan/", "protocol.toml"))
    assert not re.search("|".join([*ADVICE, "CANARY"]), pages)
    assert {draft.get(page).status_code for page in ("blinding/", "systems/")} == {404}
    named = draft.get("protocol.toml").text + "[systems.guess]\nbaseline = true"
    assert "CANARY" not in draft.resend("protocol/", text=named).text


@pytest.mark.parametrize("past", ["imported", "imported and removed", "joined the pilot"])
def test_whoever_has_had_the_answers_or_will_rate_them_keeps_the_key(past):
    draft = Draft("pilot")
    if "imported" in past:
        draft.fill()
    else:
        join_pilot(draft.member)
    if "removed" in past:
        clear_draft(draft.study, draft.member)
    draft.post("key-holder/", {"name": "Dr Key"})
    assert list(draft.study.members.filter(holds_key=True)) == [draft.member]


def test_a_key_holder_who_joined_an_empty_draft_cannot_review_the_same_answers_in_it():
    first, second = Draft("pilot").fill(), Draft()
    join_pilot(first.member)
    assert "Dr Ito" not in [m.name for m in copy_study(first.study, None).study.members.all()]
    [again] = invite(second.study, None, [PersonRow("Kay")])
    use_link(issue_link(again), "a browser", first.member.user)
    assert "Kay could learn who wrote" in second.fill().post("launch/").text
    assert second.study.state == "draft"


def test_a_pilots_key_holder_cannot_write_to_a_blind_adjudicator():
    draft = Draft("pilot").fill()
    join_pilot(draft.member)
    draft.post("launch/")
    sweep("reviews")
    consent(draft.member)
    assignment = take_next(draft.member)
    assert "Object to" not in draft.client.get(f"/review/{assignment.token}/").text
    with pytest.raises(Refusal):
        raise_objection(assignment, "item", f"The left one is {SYSTEMS[0]}.")
