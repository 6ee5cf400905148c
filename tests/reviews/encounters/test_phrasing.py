import pytest

from reviews.encounters.phrasing import as_question, as_sentence


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("any fever", "Any fever?"),
        ("what's wrong", "What's wrong?"),
        ("¿desde cuándo?", "¿Desde cuándo?"),
        ("é forte", "É forte?"),
        ("Tell me more.", "Tell me more."),
        ("Do you have:\n- fever\n- cough", "Do you have:\n- fever\n- cough"),
    ],
)
def test_a_question_is_shown_as_a_model_would_write_it(typed, shown):
    assert as_question(typed) == shown


@pytest.mark.parametrize("said", ["pH 7.1", "p53 loss", "β-thalassaemia", "t(9;22)", "3.1 mmol/L"])
def test_a_small_letter_that_has_a_meaning_stays(said):
    assert as_sentence(said) == said
