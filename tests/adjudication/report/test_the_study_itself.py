from math import sqrt

import pytest

from adjudication.report import compute_report
from adjudication.report.agreement.pilot import pilot_of
from tests.adjudication.report.studies import ACCURACY, OMISSION, PREFERENCE, Study


def test_every_released_item_is_analysed_or_has_a_reason():
    study = Study(PREFERENCE)
    study.item("c0", "A", "B", state="waiting")
    for case, reviewer, state in [
        (1, "gone", "settled"),
        (2, "r", "unanswerable"),
        (3, "r", "settled"),
    ]:
        study.review(study.item(f"c{case}", "A", "B", state=state), reviewer, preference="tie")
    study.reviewer("gone", excluded_because="Not a clinician.")
    facts = {"answers_imported": 12, "answers_held": 1, "answers_excluded": 2, "items_annulled": 3}
    flow = compute_report(study.snapshot(**facts)).flow
    assert [stage.count for stage in flow] == [12, 8, 7, 1]
    assert [[number for _, number in stage.left] for stage in flow] == [
        [2, 1, 1],
        [],
        [3, 1, 1, 1],
        [],
    ]


def test_late_reviews_that_are_quick_and_differ_show_as_such():
    study = Study(ACCURACY)
    for case in range(12):
        item, late = study.item(f"c{case}", "A"), case >= 6
        study.review(item, "fresh", accuracy=3, row={"place_in_sitting": 5, "seconds": 60})
        tired = {"place_in_sitting": 21 if late else 6, "seconds": 5 if late else 50}
        study.review(item, "tired", accuracy=1 if late else 3, row=tired)
    rows = compute_report(study.snapshot()).fatigue
    assert [(r.places, r.reviews, r.median_seconds, r.agreement.value) for r in rows] == [
        ("1 to 5", 12, 60, 0.5),
        ("6 to 10", 6, 50, 1),
        ("21 and later", 6, 5, 0),
    ]


def test_the_methods_say_what_happened_and_the_checklists_claim_no_more():
    study = Study(PREFERENCE)
    for reviewer in ("r1", "r2", "r3"):
        study.review(study.item("c", "Aster", "Birch", reviews=3), reviewer, preference="tie")
        study.reviewer(reviewer, profession="Nurse")
    facts = {"coordinator_blind": False, "style": "verbatim", "cases_imported": 4}
    report = compute_report(study.snapshot(**facts))
    paragraph = " ".join(report.methods.values())
    for said in (
        "Of 4 imported cases, 1 went to reviewers, with 2 answers by 2 systems (Aster and Birch).",
        "professions were Nurse (3).",
        "The plan was for 1 item to have 3 independent reviews each.",
        "shown verbatim",
        "was not blind",
        "Bradley-Terry",
    ):
        assert said in paragraph
    for unsaid in ("third expert", "qualification", "simulation", "amendment", "McNemar", "Bang"):
        assert unsaid not in paragraph
    entries = {e.topic: e.recorded for each in report.checklists for e in each.entries}
    assert "Nurse" in entries["Characteristics of the raters"]
    assert entries["5. Prompts"] == entries["8a. Guidelines for labelling"] == ""


def test_a_pilot_measures_finished_cases_alone():
    study = Study(ACCURACY)
    for case, scores in {"c1": (1, 3), "c2": (4, 4)}.items():
        for system, score in zip("AB", scores, strict=True):
            for reviewer in ("r1", "r2"):
                study.review(
                    study.item(case, system), reviewer, accuracy=score, row={"seconds": 90}
                )
    study.review(study.item("c3", "A", state="waiting"), "r1", accuracy=1)
    pilot = pilot_of(study.snapshot())
    assert (pilot.cases, pilot.reviews_a_case, pilot.minutes_a_review) == (2, 4, 1.5)
    assert pilot.sd == pytest.approx(sqrt((2**2 + 0**2) / 2))


def test_an_item_that_nobody_could_judge_is_not_called_analysed():
    study = Study(ACCURACY)
    study.rate(study.item("c1", "A"), "accuracy", "cannot_judge", "cannot_judge")
    study.rate(study.item("c2", "A"), "accuracy", "cannot_judge", 3)
    released, analysed = study.report().flow[2:]
    assert (released.left, analysed.count) == ((("Nobody could judge it", 1),), 1)


def test_one_split_rating_shows_no_non_inferiority_and_the_methods_name_the_test_used():
    study = Study(OMISSION)
    for case in range(30):
        study.rate(study.item(f"c{case}", "A"), "omission", "no", "no" if case else "yes")
        study.rate(study.item(f"c{case}", "B"), "omission", "no", "no")
    report = study.report()
    [pair] = report.question("omission").results.comparisons
    assert (pair.difference.ci_reason, pair.p) == ("rare_event", 1)
    assert "paired t-tests." in report.methods["statistics"]
