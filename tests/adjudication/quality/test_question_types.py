from dataclasses import replace

import pytest

from adjudication.monitoring.quality.assess import assess_reviewers
from tests.adjudication.report.studies import ACCURACY, CRITERIA, DOSE, GRADED, MARGIN, Study


def quality_of_x(study):
    return assess_reviewers(study.snapshot())["x"]


def test_leniency_on_a_number_is_a_share_of_its_range():
    study = Study(replace(DOSE, limits=(100, 300)))
    for case, doses in enumerate([(150.5, 100.5), (300, 290), (120, "cannot_judge")]):
        for reviewer, dose in zip("xy", doses, strict=True):
            study.review(study.item(f"c{case}", "A"), reviewer, dose=dose)
    assert quality_of_x(study).leniency.value == pytest.approx((50 + 10) / 2 / 200)


def test_cannot_judge_is_neither_agreement_nor_disagreement():
    study = Study(ACCURACY)
    for case, values in enumerate([(4, 4), (4, 2), (4, "cannot_judge"), ("cannot_judge",) * 2]):
        for reviewer, value in zip("xy", values, strict=True):
            study.review(study.item(f"c{case}", "A"), reviewer, accuracy=value)
    assert quality_of_x(study).agreement.value == 0.5


def test_each_criterion_is_a_response_of_its_own():
    study = Study(CRITERIA)
    for reviewer, ticks in {"x": "yyny", "y": "ynny"}.items():
        study.review(study.item("c", "A"), reviewer)
        study.tick(ticks)
    assert quality_of_x(study).agreement.value == 0.75
    assert quality_of_x(study).leniency.value is None


def test_the_same_margin_for_opposite_winners_is_no_agreement_but_may_be_the_same_click():
    study = Study(replace(GRADED, key=False), MARGIN)
    by_far = {MARGIN.name: 2}
    for case, left in enumerate(["answer_1", "answer_2"]):
        item = study.item(f"c{case}", "A", "B")
        study.review(item, "x", left=left, preference=left, **by_far)
    study.review(item, "y", preference="answer_1", **by_far)
    assert quality_of_x(study).agreement.value == 0
    assert quality_of_x(study).longest_run.value == 2
