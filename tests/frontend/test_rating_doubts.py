"""Tables with the shape of ratings by several raters, which are something else."""

import json

import pytest

from cases.importing.ratings import RatingColumns
from tests.frontend.hints import followed
from tests.frontend.test_agreement_command import printed
from tests.frontend.test_rank_command import rank
from tests.frontend.test_rating_shapes import BOTH, NOW, RATERS, own, read, renamed, written

MODELS = {"GPT-4": own("Ana"), "Zyntra": own("Bo"), "Quill": own("Bo")}
HEADERS = [f"{model}_{question}" for model in MODELS for question in ("Accuracy", "Clarity")]


@pytest.mark.parametrize(
    "files",
    [
        MODELS,
        {"book": MODELS},
        [["item", *HEADERS], [1, *"123123"]],
        [["item", *MODELS], [1, 2, 2, 2]],
    ],
    ids=["files", "sheets", "parts of headers", "headers"],
)
def test_systems_are_not_taken_for_raters_unasked(tmp_path, capsys, files):
    with pytest.raises(SystemExit):
        printed(*map(str, written(tmp_path, files)), "--json")
    assert '"GPT-4", "Zyntra", "Quill", which look like systems' in (
        told := capsys.readouterr().err
    )
    assert [each["reading"]["counts"]["rater"] for each in followed(told)] == [3]


@pytest.mark.parametrize("names", [("gpt-4_ana", "gpt-4_bo"), ("human", "gpt-4")])
def test_a_models_name_beside_a_persons_is_no_doubt(tmp_path, names):
    assert read(written(tmp_path, dict(zip(names, map(own, RATERS), strict=True)))) == BOTH


def test_a_sheet_of_instructions_need_not_have_the_named_column(tmp_path):
    sheets = {r: renamed(own(r), "Q#", *own(r)[0][1:]) for r in RATERS}
    book = {"Instructions": [["Score", "Meaning"], [1, "Wrong"], [2, "Right"]]} | sheets
    assert read(written(tmp_path, {"book": book}), RatingColumns(item=("Q#",))) == BOTH


def test_a_forms_own_words_for_a_vote(tmp_path):
    said = ["Response A", "Response A", "Response B", "No preference"]
    rows = [
        ["Timestamp", "Reviewer initials", *(f"Case {n}" for n in range(4))],
        [NOW, "AO", *said],
    ]
    found = json.loads(rank(*written(tmp_path, rows), "--systems", "X,Y", "--json"))["systems"][0]
    assert (found["name"], found["win_share"]["value"]) == ("X", 0.5)
