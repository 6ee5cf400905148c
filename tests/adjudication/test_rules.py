import pytest

from adjudication.disputes.rules import Grounds, grounds_for_dispute, left_open, settle
from reviews.forms.definition import FormDefinition

SCALE = {"type": "scale", "options": ["1", "2", "3", "4", "5"]}
CHOICE = {"type": "choice", "options": ["x", "y", "z"]}
HARM = {"type": "harm"}
KEY = {"key": True}
NONE, DIFFER, HARMFUL, BOTH = (Grounds(bool(n & 1), bool(n & 2)) for n in range(4))


def rated(*values):
    return [{("q", "answer_1"): value} for value in values]


def form_of(question):
    return FormDefinition(kind="rubric", questions=[{"name": "q", "label": "Q", **question}])


@pytest.mark.parametrize(
    ("question", "firsts", "third", "grounds", "verdict"),
    [
        (SCALE | KEY, (4,), None, NONE, (4, "single")),
        (SCALE | KEY, (4, 4), None, NONE, (4, "agreement")),
        (SCALE, (2, 5), None, NONE, (3.5, "mean")),
        (SCALE, (2, 5), 5, NONE, (3.5, "mean")),
        (SCALE | KEY, (3, 4), 3, DIFFER, (3, "majority")),
        (SCALE | KEY, (4, 4), 1, NONE, (4, "agreement")),
        (SCALE | KEY | {"gap": 2}, (3, 4), None, NONE, (3.5, "mean")),
        (SCALE | KEY | {"gap": 2}, (2, 4), 4, DIFFER, (4, "majority")),
        (SCALE | KEY | {"cutoff": 4}, (1, 3), None, NONE, (2, "mean")),
        (SCALE | KEY | {"cutoff": 4}, (3, 4), 3, DIFFER, (3, "majority")),
        (SCALE | KEY | {"settle": "mean"}, (1, 5), None, NONE, (3, "mean")),
        (SCALE | KEY, (1, 2, 5, 4), None, NONE, (3, "mean")),
        (SCALE | KEY | {"settle": "majority"}, (2, 5, 5), None, NONE, (5, "majority")),
        (SCALE | KEY | {"settle": "adjudication"}, (2, 5, 5), 5, DIFFER, (5, "majority")),
        (CHOICE, ("x", "y"), None, NONE, (None, "split")),
        (CHOICE, ("x", "y"), "y", NONE, ("y", "majority")),
        (CHOICE, ("x", "y"), "z", NONE, (None, "split")),
        (CHOICE | KEY, ("x", "y", "x"), None, NONE, ("x", "majority")),
        (CHOICE | KEY, ("x", "y", "x", "y"), "y", DIFFER, ("y", "majority")),
        (HARM, (0, 2), None, NONE, (2, "worst")),
        (HARM, (0, 1), 2, NONE, (1, "worst")),
    ],
)
def test_what_the_blind_reviews_come_to(question, firsts, third, grounds, verdict):
    form = form_of(question)
    assert grounds_for_dispute(form, rated(*firsts)) == grounds
    [ruling] = settle(form, rated(*firsts), None if third is None else rated(third)[0])
    assert (ruling.value, ruling.method) == verdict


@pytest.mark.parametrize(
    ("question", "firsts", "third", "grounds"),
    [
        (SCALE | KEY, (3, 4), 1, DIFFER),
        (CHOICE | KEY, ("x", "y", "z"), "x", DIFFER),  # Two of four is no majority.
        (HARM, (3,), 3, HARMFUL),
        (HARM, (0, 3), 0, HARMFUL),
        (HARM, (3, 3), 3, HARMFUL),
        (HARM | KEY, (0, 4), 3, BOTH),
        (HARM, (0, 0), 3, NONE),  # The expert was called for another question, and saw harm.
        (HARM | {"escalate_from": 2}, (2, 2), 0, HARMFUL),
    ],
)
def test_harm_or_no_majority_takes_the_second_stage(question, firsts, third, grounds):
    form, firsts, [blind, final] = form_of(question), rated(*firsts), rated(third, firsts[0])
    assert grounds_for_dispute(form, firsts) == grounds
    assert left_open(form, firsts, blind) == [("q", "answer_1")]
    with pytest.raises(ValueError, match="second stage"):
        settle(form, firsts, blind)
    [ruling] = settle(form, firsts, blind, final)
    assert (ruling.value, ruling.method) == (final["q", "answer_1"], "adjudication")


@pytest.mark.parametrize(("other", "grounds"), [("answer_2", DIFFER), ("tie", NONE)])
def test_opposite_winners_is_no_dispute_over_a_tie(other, grounds):
    question = {"name": "q", "label": "Q", "type": "preference", "opposite_winners": True, **KEY}
    form = FormDefinition(kind="pairwise", questions=[question])
    firsts = [{("q", "pair"): value} for value in ("answer_1", other)]
    assert grounds_for_dispute(form, firsts) == grounds


def test_harm_in_either_answer_of_a_pair_is_a_dispute_and_cannot_be_settled_without_a_third():
    form = FormDefinition(kind="pairwise", questions=[{"name": "q", "label": "Q", **HARM}])
    firsts = [{("q", "answer_1"): 0, ("q", "answer_2"): harm} for harm in (0, 3)]
    assert grounds_for_dispute(form, firsts) == HARMFUL
    with pytest.raises(ValueError, match="third opinion"):
        settle(form, firsts)
