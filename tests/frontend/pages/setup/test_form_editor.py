import pytest

from reviews.protocol.document import template_names
from reviews.setup.drafting import change_settings
from tests.frontend.pages.setup.drafts import Draft

pytestmark = pytest.mark.django_db


def questions(draft):
    return {question["name"]: question for question in draft.study.protocol["form"]["questions"]}


@pytest.mark.parametrize("template", template_names())
def test_saving_untouched_pages_changes_nothing(template):
    draft = Draft(template)
    before = draft.study.protocol
    for page in ("form/", "plan/", "protocol/"):
        assert " saved." in draft.resend(page, action="save").text
        assert draft.study.protocol == before


def test_questions_are_added_moved_and_removed_and_stored_only_on_saving():
    draft = Draft()
    page = draft.resend("form/", action="add", type="scale", title="Round two")
    typed = {"q2-label": "How kind is <it>?", "q2-options": "Cold\r\n\r\n Warm ", "q2-key": "on"}
    typed["q2-favourable"] = "Warm"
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
        ({"q0-label": ""}, "Question 1, its wording: This field is required"),
        ({"q0-options": "Only one"}, "needs at least two different options"),
        ({"q0-name": "harm"}, "two questions are named"),
        ({"q0-name": "Bad Name"}, "“Name in exports (optional)”: Begin with a letter"),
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


@pytest.mark.parametrize("template", ["rubric", "physician-vs-ai"])
def test_after_the_launch_saving_is_an_amendment_of_just_what_changed(template):
    draft = Draft(template).fill()
    draft.post("launch/")
    page = draft.get("form/")
    assert "already has" in draft.resend("form/", action="save", reason="None.").text
    reworded = {"action": "save", "q0-label": "Is it right?"}
    assert "Give a reason" in draft.resend("form/", **reworded).text
    assert "Amendment 1 is in force" in draft.resend("form/", reason="Clearer.", **reworded).text
    assert "has been made since" in draft.resend("form/", page, reason="Stale.", **reworded).text
    old, new = (form.document["questions"] for form in draft.study.forms.order_by("version"))
    assert new == [old[0] | {"label": "Is it right?"}, *old[1:]]
    assert draft.study.amendments.get().sections == ["form"]


def test_a_scale_that_is_typed_best_first_is_asked_for_its_good_end():
    draft = Draft()
    typed = {
        "q2-label": "How kind?",
        "q2-name": "kind",
        "q2-options": "Excellent\nGood\nFair\nPoor",
    }
    page = draft.resend(
        "form/", draft.resend("form/", action="add", type="scale"), action="save", **typed
    )
    assert "“Which end is good?”: Choose one." in page.text
    assert "kind" not in questions(draft)
    page = draft.resend("form/", page, action="up-2")  # Moving it settles nothing.
    assert "Which end is good?”" in draft.resend("form/", page, action="save").text
    draft.resend(
        "form/", page, action="save", **{"q1-favourable": "Excellent", "q1-good_from": "Good"}
    )
    assert questions(draft)["kind"]["favourable"] == "low"
    assert draft.study.protocol["analysis"]["good_from"] == {"kind": 2}


def test_a_new_yes_or_no_is_asked_which_is_good():
    draft = Draft()
    page = draft.resend("form/", action="add", type="yes_no")
    page = draft.resend("form/", page, action="save", **{"q2-label": "Any error?"})
    assert "“Which end is good?”: Choose one." in page.text
    draft.resend("form/", page, action="save", **{"q2-favourable": "low"})
    assert questions(draft)["any_error"]["favourable"] == "low"


def test_a_pass_mark_a_cutoff_and_a_condition_stay_with_their_words():
    draft = Draft()
    scale = {"name": "s", "label": "S", "type": "scale", "options": [*"VWXYZ"], "cutoff": 3}
    why = {"name": "why", "label": "Why?", "type": "text", "when": {"question": "s", "values": [2]}}
    change_settings(
        draft.study,
        None,
        {"form": {"questions": [scale, why]}, "analysis": {"good_from": {"s": 4}}},
    )

    def save(options, **more):
        return draft.resend(
            "form/", action="save", **{"q0-options": "\n".join(options)}, **more
        ).text

    assert "still counts as good”: Choose one." in save("VWX1234Z")
    assert "is asked after “W”" in save("VXYZ")
    save("V1W2XYZ")
    assert draft.study.protocol["analysis"]["good_from"] == {"s": 6}
    assert (questions(draft)["s"]["cutoff"], questions(draft)["why"]["when"]["values"]) == (5, [3])
    save("ZYX2W1V")
    assert questions(draft)["s"]["favourable"] == "low"
    assert questions(draft)["s"]["cutoff"] == 4  # Z, Y and X are still on one side.
    save("ZYX2W1V")
    assert questions(draft)["s"]["cutoff"] == 4


def test_a_mark_that_is_a_bare_number_is_asked_again_on_a_longer_scale():
    draft = Draft()
    scale = {"name": "s", "label": "S", "type": "scale", "options": [*"12345"]}
    change_settings(
        draft.study, None, {"form": {"questions": [scale]}, "analysis": {"good_from": {"s": 4}}}
    )
    longer = {"q0-options": "\n".join("1234567"), "q0-favourable": "7"}
    page = draft.resend("form/", action="save", **longer)
    assert "still counts as good”: Choose one." in page.text
    draft.resend("form/", page, action="save", **{"q0-good_from": "6 (of 7 points)"})
    assert draft.study.protocol["analysis"]["good_from"] == {"s": 6}


def test_after_the_launch_a_scale_with_a_pass_mark_keeps_its_points():
    draft = Draft("rubric")
    change_settings(draft.study, None, {"analysis": {"good_from": {"accuracy": 4}}})
    draft.fill().post("launch/")
    *points, mark, best = questions(draft)["accuracy"]["options"]
    longer = {"q0-options": "\n".join([*points, mark, "Nearly right", best]), "reason": "Finer."}
    assert "its scale cannot change" in draft.resend("form/", action="save", **longer).text
