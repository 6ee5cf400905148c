import csv
import io

import pytest

from adjudication.exports.ratings_csv import rating_lines
from tests.adjudication.report.studies import ACCURACY, COMMENT, PREFERENCE, Study, question


def rows_of(study, **facts):
    data = "".join(rating_lines([study.snapshot(**facts)])).encode()
    assert data.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def pairwise_study(vote="answer_1"):
    study = Study(PREFERENCE, ACCURACY)
    item = study.item("caso 1", "Médico", "Birch", group="patient 1")
    study.review(item, "Reviewer 1", left="answer_2", preference=vote, accuracy=(5, 2))
    study.verdict(item, "accuracy", 2.5, "mean", "answer_2")
    return study


def test_a_row_describes_its_rating_in_full():
    *_, row = rows = rows_of(pairwise_study(), simulated=True)
    assert len(rows) == 3
    assert row == {
        "format_version": "2",
        "simulated": "yes",
        "case": "caso 1",
        "group": "patient 1",
        "batch": "1",
        "item": "i0",
        "review": "v0",
        "reviewer": "Reviewer 1",
        "purpose": "first",
        "question": "accuracy",
        "question_type": "scale",
        "target": "answer_2",
        "answer": "a1",
        "system": "Birch",
        "system_1": "Médico",
        "system_2": "Birch",
        "value": "2",
        "label": "Poor",
        "chosen_system": "",
        "left": "answer_2",
        "side": "left",
        "submitted_at": "2026-03-02T12:00:00+00:00",
        "seconds": "41.3",
        "form_version": "1",
        "verdict": "2.5",
        "verdict_method": "mean",
        "reviewer_excluded": "no",
        "revision": "1",
        "place_in_sitting": "1",
        "specialty_matched": "",
        "language_matched": "",
        "item_state": "settled",
        "reviews_planned": "2",
        "unit": "",
        "criterion": "",
        "criterion_text": "",
        "imported": "no",
        "unblinded": "no",
    }


def test_an_excluded_reviewers_rows_are_kept_and_marked():
    study = Study(ACCURACY)
    row = {"revision": 2, "place_in_sitting": 7, "specialty_matched": True}
    study.review(study.item("c", "A"), "out", row=row | {"language_matched": False}, accuracy=1)
    study.review(study.item("c", "A"), "in", accuracy=4)
    study.reviewer("out", excluded_because="Did not read")
    out, kept = rows_of(study)
    assert list(out.values())[-12:-7] == ["yes", "2", "7", "yes", "no"]
    assert kept["reviewer_excluded"] == "no"


@pytest.mark.parametrize(
    ("vote", "system", "side"),
    [("answer_1", "Médico", "right"), ("answer_2", "Birch", "left"), ("both_bad", "", "")],
)
def test_a_preference_gives_the_chosen_system_and_its_side(vote, system, side):
    row = rows_of(pairwise_study(vote))[0]
    assert (row["chosen_system"], row["side"], row["system"]) == (system, side, "")


def test_no_system_is_named_while_systems_are_not_shown():
    rows = rows_of(pairwise_study(), systems_shown="none")
    assert not {"Médico", "Birch"} & {cell for row in rows for cell in row.values()}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2 SD", "@x", "\t=1", "\r=1", " =1", "＝1", "'a"])
def test_text_that_begins_like_a_formula_is_marked_as_text(text):
    study = Study(COMMENT)
    study.review(study.item(text, text), "r", comment=text)
    [row] = rows_of(study)
    assert [row["case"], row["system"], row["value"]] == [f"'{text}"] * 3


def test_other_text_and_negative_numbers_are_unchanged():
    study = Study(COMMENT, question("change", "Change", "scale", {-1: "Worse", 1: "Better"}))
    text = 'Dose "2,5 µg"\nis wrong'
    study.review(study.item("c", "A"), "r", comment=text, change=-1)
    assert [(row["value"], row["side"]) for row in rows_of(study)] == [(text, ""), ("-1", "")]
