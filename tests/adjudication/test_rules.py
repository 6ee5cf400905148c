import pytest

from adjudication.rules import Grounds, grounds_for_dispute, settle
from reviews.forms.definition import FormDefinition

SCALE = {"type": "scale", "options": ["1", "2", "3", "4", "5"]}
CHOICE = {"type": "choice", "options": ["x", "y", "z"]}
HARM = {"type": "harm"}
KEY = {"key": True}
NONE, DIFFER, HARMFUL, BOTH = (Grounds(bool(n & 1), bool(n & 2)) for n in range(4))


@pytest.mark.parametrize(
    ("question", "firsts", "third", "grounds", "verdict"),
    [
        (SCALE | KEY, (4, 4), None, NONE, (4, "agreement")),
        (SCALE, (2, 5), None, NONE, (3.5, "mean")),
        (SCALE, (2, 5), 5, NONE, (3.5, "mean")),
        (SCALE | KEY, (3, 4), 3, DIFFER, (3, "adjudication")),
        (SCALE | KEY, (3, 4), 1, DIFFER, (1, "adjudication")),
        (SCALE | KEY, (4, 4), 1, NONE, (4, "agreement")),
        (CHOICE, ("x", "y"), None, NONE, (None, "split")),
        (CHOICE, ("x", "y"), "y", NONE, ("y", "majority")),
        (CHOICE, ("x", "y"), "z", NONE, (None, "split")),
        (HARM, (0, 2), None, NONE, (2, "worst")),
        (HARM, (0, 3), 0, HARMFUL, (0, "adjudication")),
        (HARM | KEY, (0, 4), 3, BOTH, (3, "adjudication")),
        (HARM, (3, 3), 3, HARMFUL, (3, "adjudication")),
        (HARM, (3, 3), 0, HARMFUL, (3, "majority")),
        (HARM, (3, 4), 0, HARMFUL, (3, "majority")),
        (HARM, (3, 4), 4, HARMFUL, (4, "adjudication")),
        (HARM, (0, 0), 3, NONE, (3, "worst")),
        (HARM, (0, 1), 2, NONE, (1, "worst")),
    ],
)
def test_what_two_reviews_and_a_third_come_to(question, firsts, third, grounds, verdict):
    form = FormDefinition(kind="rubric", questions=[{"name": "q", "label": "Q", **question}])
    ratings = [{("q", "answer_1"): value} for value in firsts]
    assert grounds_for_dispute(form, ratings) == grounds
    [ruling] = settle(form, ratings, None if third is None else {("q", "answer_1"): third})
    assert (ruling.value, ruling.method) == verdict


def test_harm_in_either_answer_of_a_pair_is_a_dispute_and_cannot_be_settled_without_a_third():
    form = FormDefinition(kind="pairwise", questions=[{"name": "q", "label": "Q", **HARM}])
    firsts = [{("q", "answer_1"): 0, ("q", "answer_2"): harm} for harm in (0, 3)]
    assert grounds_for_dispute(form, firsts) == HARMFUL
    with pytest.raises(ValueError, match="third opinion"):
        settle(form, firsts)
