import pytest

from reviews.forms.fields import fields_of
from reviews.forms.responses import InvalidResponse, read_response
from reviews.protocol.document import load_protocol
from tests.support.studies import FINE_RUBRIC

PAIRWISE, RUBRIC, COMBINED = (
    fields_of(load_protocol(name).protocol.form) for name in ("pairwise", "rubric", "combined")
)


@pytest.mark.parametrize(
    ("clicked", "swapped", "stored"),
    [
        ("a", False, "answer_1"),
        ("b", False, "answer_2"),
        ("a", True, "answer_2"),
        ("b", True, "answer_1"),
        ("tie", True, "tie"),
        ("both_bad", True, "both_bad"),
    ],
)
def test_a_preference_points_at_an_answer(clicked, swapped, stored):
    response = {"pair-preference": [clicked]}
    assert read_response(PAIRWISE, response, swapped=swapped) == {("preference", "pair"): stored}


def test_each_sides_rubric_points_at_its_answer_and_text_is_not_decoded():
    response = {
        "a-quality": ["5"],
        "a-harm": ["0"],
        "b-quality": ["1"],
        "b-harm": ["3"],
        "pair-preference": ["a"],
        "pair-reason": [" a "],
    }
    assert read_response(COMBINED, response, swapped=True) == {
        ("quality", "answer_2"): 5,
        ("harm", "answer_2"): 0,
        ("quality", "answer_1"): 1,
        ("harm", "answer_1"): 3,
        ("preference", "pair"): "answer_2",
        ("reason", "pair"): "a",
    }


def test_multiple_choice_is_a_yes_or_no_for_each_option():
    ratings = read_response(RUBRIC, FINE_RUBRIC | {"a-faults": ["3", "1"]}, swapped=False)
    assert [ratings[f"faults.{n}", "answer_1"] for n in (1, 2, 3)] == ["yes", "no", "yes"]


@pytest.mark.parametrize(
    ("field", "entered"),
    [
        ("a-accuracy", []),
        ("a-accuracy", ["6"]),
        ("a-accuracy", ["1", "2"]),
        ("a-acceptable", ["maybe"]),
        ("a-faults", ["4"]),
        ("a-comment", ["x" * 5001]),
    ],
)
def test_a_bad_entry_is_refused_at_its_field(field, entered):
    with pytest.raises(InvalidResponse) as refusal:
        read_response(RUBRIC, FINE_RUBRIC | {field: entered}, swapped=False)
    assert list(refusal.value.problems) == [field]


def test_a_forced_choice_takes_no_tie_and_all_problems_come_together():
    with pytest.raises(InvalidResponse) as refusal:
        read_response(COMBINED, {"pair-preference": ["tie"], "a-harm": ["0"]}, swapped=False)
    assert list(refusal.value.problems) == ["a-quality", "b-quality", "b-harm", "pair-preference"]
    assert [field.title for field in COMBINED][2] == "Answer B: How good is it?"
