import pytest
from pydantic import ValidationError

from adjudication.disputes.rules import grounds_for_dispute, settle
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import fields_of, side_by_side
from reviews.forms.responses import InvalidResponse, read_response

DOSE = {"name": "dose", "type": "number", "minimum": 0, "maximum": 2000, "unit": "mg"}
BETTER = {"name": "better", "type": "preference", "graded": True}
SAFE = {"name": "safe", "type": "yes_no", "cannot_judge": True}
WHY = {"name": "why", "type": "choice", "options": ["Dose", "Drug"]}
IF_UNSAFE = {"when": {"question": "safe", "values": ["no"]}}


def form_of(*questions, kind="rubric", **settings):
    labelled = [{"label": question["name"].title(), **question} for question in questions]
    return FormDefinition(kind=kind, questions=labelled, **settings)


def read(form, swapped=False, **entered):
    response = {name.replace("_", "-", 1): [value] for name, value in entered.items()}
    return read_response(fields_of(form), response, swapped=swapped)


@pytest.mark.parametrize(
    ("typed", "stored"), [("500", 500), (" 2,5 ", 2.5), ("0,125", 0.125), ("2000.0", 2000)]
)
def test_a_number_may_have_a_decimal_comma(typed, stored):
    assert read(form_of(DOSE), a_dose=typed) == {("dose", "answer_1"): stored}


@pytest.mark.parametrize("typed", ["", "1,250", "1.250", "5 mg", "nan", "1e3", "-1", "2000.5", "٥"])
def test_an_unclear_number_or_one_out_of_range_is_refused(typed):
    with pytest.raises(InvalidResponse, match="Enter a number"):
        read(form_of(DOSE), a_dose=typed)


@pytest.mark.parametrize(
    ("clicked", "stored"),
    [("a_much", ["answer_2", 2]), ("b", ["answer_1", 1]), ("tie", ["tie"])],
)
def test_a_graded_preference_is_a_winner_and_a_margin(clicked, stored):
    ratings = read(form_of(BETTER, kind="pairwise"), swapped=True, pair_better=clicked)
    assert ratings == dict(
        zip([("better", "pair"), ("better.margin", "pair")], stored, strict=False)
    )


def test_a_follow_up_is_required_only_after_its_answer_and_is_otherwise_dropped():
    form = form_of(SAFE, WHY | IF_UNSAFE)
    assert read(form, a_safe="yes", a_why="Dose") == {("safe", "answer_1"): "yes"}
    assert read(form, a_safe="no", a_why="Dose")["why", "answer_1"] == "Dose"
    with pytest.raises(InvalidResponse) as refusal:
        read(form, a_safe="no")
    assert list(refusal.value.problems) == ["a-why"]


def test_each_side_has_its_own_follow_up():
    form = form_of(SAFE, WHY | IF_UNSAFE, kind="pairwise")
    ratings = read(form, swapped=True, a_safe="no", a_why="Drug", b_safe="yes", b_why="Dose")
    assert {key: v for key, v in ratings.items() if "why" in key} == {("why", "answer_2"): "Drug"}


def test_cannot_judge_is_no_disagreement_and_no_value():
    form = form_of(SAFE | {"key": True}, WHY | IF_UNSAFE)
    unsure, sure = read(form, a_safe="cannot_judge"), read(form, a_safe="yes")
    assert not grounds_for_dispute(form, [unsure, sure])
    assert [(r.value, r.method) for r in settle(form, [unsure, sure])] == [
        ("yes", "single"),
        (None, "unrated"),
    ]
    assert settle(form, [unsure, unsure])[0].method == "unrated"


def test_numbers_are_disputed_by_their_gap_and_otherwise_averaged():
    form = form_of(DOSE | {"key": True, "gap": 0.2})
    low, middle, high = (read(form, a_dose=dose) for dose in ("0.1", "0.2", "0.3"))
    assert grounds_for_dispute(form, [low, high])
    assert settle(form, [low, middle])[0].value == pytest.approx(0.15)


def test_a_checklist_has_the_cases_own_criteria():
    form = form_of({"name": "met", "type": "criteria"}).with_criteria(["Asks age", "Says to call"])
    assert read(form, a_met="2") == {("met.1", "answer_1"): "no", ("met.2", "answer_1"): "yes"}


def test_a_translation_changes_the_words_and_never_the_values():
    translations = [{"text": "Why", "es": "¿Por qué?"}, {"text": "Dose", "es": "Dosis"}]
    form = form_of(SAFE, WHY, translations=translations)
    wording = form.wording("es", str.upper)
    safe, why = fields_of(form, wording)
    assert [option.label for option in safe.options] == ["YES", "NO", "CANNOT JUDGE"]
    assert [(o.value, o.label) for o in why.options] == [("Dose", "Dosis"), ("Drug", "Drug")]
    shown = side_by_side(form, wording, {"1": {("why", "answer_1"): "Dose"}}, swapped=False)
    assert shown.rows == [("¿Por qué?", ["Dosis"])]


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([{"name": "dose", "type": "number"}], "needs a minimum"),
        ([SAFE | {"graded": True}], "cannot be graded"),
        ([WHY | IF_UNSAFE, SAFE], "must come before it"),
        ([SAFE, WHY | {"when": {"question": "safe", "values": ["nope"]}}], "only on these values"),
        ([SAFE, WHY | IF_UNSAFE | {"key": True}], "must always be asked"),
    ],
)
def test_a_form_that_cannot_work_is_refused(questions, message):
    with pytest.raises(ValidationError, match=message):
        form_of(*questions)


def test_a_number_beside_cannot_judge_is_refused_rather_than_dropped():
    fields = fields_of(form_of(DOSE | {"cannot_judge": True}))
    with pytest.raises(InvalidResponse, match="not both"):
        read_response(fields, {"a-dose": ["50", "cannot_judge"]}, swapped=False)


def test_cannot_judge_does_not_turn_a_mean_of_three_into_a_dispute():
    form = form_of(DOSE | {"key": True, "cannot_judge": True})
    reviews = [read(form, a_dose=dose) for dose in ("4", "5", "cannot_judge")]
    assert settle(form, reviews)[0].value == 4.5


def test_a_follow_up_to_an_overruled_answer_has_no_verdict():
    form = form_of(SAFE | {"key": True}, WHY | IF_UNSAFE)
    unsafe, safe = read(form, a_safe="no", a_why="Dose"), read(form, a_safe="yes")
    assert [r.value for r in settle(form, [unsafe, safe], safe)] == ["yes", None]
    assert [r.value for r in settle(form, [unsafe, safe], unsafe)] == ["no", "Dose"]
