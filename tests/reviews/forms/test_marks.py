import pytest
from hypothesis import given
from hypothesis import strategies as st

from cases.normalise.rendering import render
from reviews.forms.marks import plain_text, read_marks
from reviews.forms.responses import InvalidResponse


def marking(quote, near="", side="a", tag="wrong_fact"):
    entered = {"side": side, "quote": quote, "near": str(near), "tag": tag, "comment": ""}
    return {f"mark-{column}": [value] for column, value in entered.items()}


def test_offsets_count_code_points_of_the_text_without_its_markup():
    text = plain_text(render("👩‍⚕️ e\u0301 **<5 mg** & خذ <5 mg"))
    marks = [read_marks(marking("<5 mg", near), {"a": text}, swapped=False)[0] for near in (0, 17)]
    assert [(mark.start, mark.end) for mark in marks] == [(8, 13), (19, 24)]


def test_a_typed_passage_may_differ_in_its_line_breaks_and_points_at_its_answer():
    texts = {"a": "Rest.", "b": "Take two\ntablets."}
    [mark] = read_marks(marking(" two tablets\r\n", side="b"), texts, swapped=True)
    assert (mark.target, mark.quote) == ("answer_1", "two\ntablets")


@given(*[st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=12)] * 3)
def test_any_selected_passage_is_found_where_it_was_selected(before, passage, after):
    [mark] = read_marks(
        marking(passage, len(before)), {"a": before + passage + after}, swapped=False
    )
    assert (mark.start, mark.end) == (len(before), len(before) + len(passage))


@pytest.mark.parametrize(
    ("entered", "message"),
    [(marking("three"), "exactly as it stands"), (marking("two", tag=""), "what is wrong")],
)
def test_a_faulty_mark_says_what_to_fix(entered, message):
    with pytest.raises(InvalidResponse, match=message) as refusal:
        read_marks(entered, {"a": "Take two."}, swapped=False)
    assert list(refusal.value.problems) == ["mark-1"]
