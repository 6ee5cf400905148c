import pytest

from reviews.protocol import template_names
from tests.frontend.pages.setup.drafts import Draft

pytestmark = pytest.mark.django_db


def questions(draft):
    return {question["name"]: question for question in draft.study.protocol["form"]["questions"]}


@pytest.mark.parametrize("template", template_names())
def test_saving_untouched_pages_changes_nothing(template):
    draft = Draft(template)
    before = draft.study.protocol
    assert "The form is saved" in draft.resend("form/", action="save").text
    assert "The settings are saved" in draft.resend("plan/").text
    assert "The protocol is saved" in draft.resend("protocol/").text
    assert draft.study.protocol == before


def test_questions_are_added_moved_and_removed_and_stored_only_on_saving():
    draft = Draft()
    page = draft.resend("form/", action="add", type="scale", title="Round two")
    typed = {"q2-label": "How kind is <it>?", "q2-options": "Cold\r\n\r\n Warm ", "q2-key": "on"}
    page = draft.resend("form/", page, action="up-2", **typed)
    page = draft.resend("form/", page, action="remove-2")
    assert "How kind is &lt;it&gt;?" in page.text.partition('id="preview"')[2]
    assert list(questions(draft)) == ["preference", "reason"]

    draft.resend("form/", page, action="save")
    assert list(questions(draft)) == ["preference", "kind_is_it"]
    added = questions(draft)["kind_is_it"]
    assert (added["options"], added["key"], added["favourable"]) == (["Cold", "Warm"], True, "high")
    assert draft.study.title == "Round two"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"q0-label": ""}, "Question 1: This field is required"),
        ({"q0-options": "Only one"}, "needs at least two different options"),
        ({"q0-name": "harm"}, "two questions are named"),
        ({"kind": "rubric"}, "cannot ask about a pair"),
    ],
)
def test_a_fault_is_named_and_what_was_typed_stays(change, message):
    draft = Draft("combined")
    before = draft.study.protocol
    page = draft.resend("form/", action="save", **change, **{"q3-label": "Typed with care"})
    assert message in page.text
    assert 'value="Typed with care"' in page.text
    assert draft.study.protocol == before


def test_a_damaged_post_is_no_crash():
    assert Draft().resend("form/", action="save", **{"q0-written": "[1]"}).status_code == 400
