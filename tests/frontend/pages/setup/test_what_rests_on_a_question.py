"""Any question can be changed in the editor, with its conditions and the training."""

import json
from html import unescape

import pytest

from reviews.protocol.document import Protocol
from reviews.setup.drafting import change_settings
from tests.frontend.pages.setup.drafts import Draft
from tests.frontend.pages.setup.test_form_editor import questions
from tests.reviews.test_training import exercise

pytestmark = pytest.mark.django_db


def removed(draft, name):
    page = draft.resend("form/", action=f"remove-{[*questions(draft)].index(name)}")
    return draft.resend("form/", page, action="save")


@pytest.mark.parametrize("template", ["guideline", "reasoning", "harm", "judge", "sequential"])
def test_removing_a_question_names_what_rests_on_it_and_then_drops_that(template):
    draft = Draft(template)
    analysis = draft.study.protocol["analysis"]
    name = analysis["harm_source"] or analysis["passes"][0]
    if template == "judge":  # It has no other closed question.
        draft.resend(
            "form/",
            draft.resend("form/", action="add", type="harm"),
            action="save",
            **{f"q{len(questions(draft))}-label": "Harm?"},
        )
    label, page = questions(draft)[name]["label"], removed(draft, name)
    assert f"<li>“{label}”: " in unescape(page.text)
    assert "analysis." not in page.text
    assert name in questions(draft)
    assert "The form is saved" in draft.resend("form/", page, action="save").text
    assert name not in questions(draft)
    assert f'"{name}"' not in json.dumps(draft.study.protocol["analysis"])


def test_a_refusal_is_shown_after_the_losses_were_agreed_to():
    draft = Draft("guideline")
    page = removed(draft, draft.study.protocol["analysis"]["passes"][0])
    draft.resend("form/", action="save", title="Saved in another tab")
    assert "have been saved since" in draft.resend("form/", page, action="save").text


def test_an_edit_that_ends_a_pass_says_so_and_a_new_name_loses_nothing():
    draft = Draft("guideline")
    first, *rest = draft.study.protocol["analysis"]["passes"]
    place = [*questions(draft)].index(first)
    draft.resend("form/", action="save", **{f"q{place}-name": "anew"})
    assert draft.study.protocol["analysis"]["passes"] == ["anew", *rest]
    unjudged = {f"q{place}-favourable": "neither", f"q{place}-primary": None}
    assert (
        "its part in whether an answer counts as"
        in draft.resend("form/", action="save", **unjudged).text
    )


def test_a_condition_is_set_follows_a_new_name_and_goes_with_its_question():
    draft = Draft("combined")
    _, harm, _, last = questions(draft)
    severe = [json.dumps([harm, level]) for level in (3, 4)]
    assert (
        "to one question only"
        in draft.resend(
            "form/", action="save", **{"q3-when": [*severe, json.dumps(["quality", 1])]}
        ).text
    )
    draft.resend("form/", action="save", **{"q3-when": severe, "q3-about": "answer"})
    assert questions(draft)[last]["when"] == {"question": harm, "values": [3, 4]}
    draft.resend("form/", action="save", **{"q1-name": "danger"})
    assert questions(draft)[last]["when"]["question"] == "danger"
    page = draft.resend("form/", draft.resend("form/", action="down-1"), action="down-2")
    page = draft.resend("form/", page, action="save")
    assert "so put it later" in page.text
    page = removed(draft, "danger")
    assert "its condition, so it will always be asked" in page.text
    draft.resend("form/", page, action="save")
    assert questions(draft)[last]["when"] is None


def test_an_exercise_is_added_changed_and_removed_without_toml():
    draft = Draft()
    typed = {"use": "test", "question": "Why?", "answer_1": "Rest.", "answer_2": "Run."}
    assert "Tick the ratings" in draft.resend("training/1/", action="save", **typed).text
    stale = draft.get("training/1/")
    draft.resend("training/1/", action="save", **typed, **{"expected-preference-pair": "answer_1"})
    assert (
        "have been saved since"
        in draft.resend(
            "training/1/", stale, action="save", **typed, **{"expected-preference-pair": "tie"}
        ).text
    )
    draft.resend("training/1/", action="save", feedback="Rest is right.")
    draft.resend("training/", pass_mark="75")
    protocol = Protocol.stored(draft.study.protocol)
    [stored] = protocol.training.exercises
    assert (stored.answers, stored.feedback) == (("Rest.", "Run."), "Rest is right.")
    assert stored.accepted(protocol.form) == {("preference", "pair"): ("answer_1",)}
    assert protocol.training.pass_mark == 0.75
    draft.resend("training/1/", action="remove")
    assert not draft.study.protocol["training"]["exercises"]
    assert draft.get("training/2/").status_code == 404


def test_an_exercise_says_what_is_wrong_with_its_dialogue():
    typed = {"use": "test", "question": "Why?", "answer_1": "[[clinician]]\nSince when?"}
    page = Draft("sequential").resend("training/1/", action="save", **typed)
    assert "must be headed [[final]]" in page.text


def test_an_exercise_that_expects_only_a_removed_question_goes_with_it():
    draft = Draft("combined")
    change_settings(draft.study, None, {"training": {"exercises": [exercise("check")]}})
    assert "Exercise 1, which then expects nothing" in removed(draft, "preference").text
