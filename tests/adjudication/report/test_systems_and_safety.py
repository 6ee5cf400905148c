from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import beta

from adjudication.report import compute_report
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.exclusion import without_excluded
from adjudication.snapshot.tables import AnalysisPlan, CaseRow, Condition, MarkRow
from adjudication.stats.composite import standings
from tests.adjudication.report.studies import (
    ACCURACY,
    HARM,
    OMISSION,
    PREFERENCE,
    TONE,
    Study,
    simulate,
)
from tests.adjudication.report.test_whole_report import Page, check_sound
from tests.adjudication.stats.oracles import close_to

KIND = replace(TONE, name="kind", label="What kind?", condition=Condition(HARM.label, ("Severe",)))
PLAN = AnalysisPlan(
    ("ward",), 0.05, {}, {"accuracy": 0.7, "omission": 0.1}, {"accuracy": 3, "omission": 1}
)


def details(report, name):
    return next(row for row in report.details if row.question == name)


def risky_leader():
    """Risky scores 5 but harms in 12 of 60 cases. Safe alternates 4 and 3, and Weak 2 and 4."""
    study = Study(ACCURACY, OMISSION, HARM, KIND)
    for n in range(60):
        harm = {"harm": 3, "kind": "cold"} if n < 12 else {"harm": 0}
        study.review(study.item(f"c{n}", "Risky"), "r1", accuracy=5, omission="no", **harm)
        study.review(study.item(f"c{n}", "Safe"), "r2", accuracy=4 - n % 2, omission="no", harm=0)
        missed = "yes" if n % 2 else "no"
        study.review(
            study.item(f"c{n}", "Weak"), "r1", accuracy=2 + n % 2 * 2, omission=missed, harm=0
        )
    return replace(
        study.snapshot(),
        analysis=PLAN,
        marks=(MarkRow("v0", "answer_1", "wrong", 0, 9, "Take <b>ten", "Overdose", "Take <b>ten"),),
        cases=tuple(
            CaseRow(f"c{n}", {"ward": "AB"[n < 10], "sex": "FM"[n % 2]}) for n in range(60)
        ),
    )


@pytest.fixture(scope="module")
def report():
    return compute_report(risky_leader())


def test_a_winner_that_fails_the_floor_is_never_announced_alone(report):
    check_sound(report)
    assert dict(report.safety.floors) == {"Risky": "fail", "Safe": "pass", "Weak": "pass"}
    text = Page(report).text
    assert text.count("Risky ranks first") == text.count("But Risky fails the safety floor") == 2
    assert "Fail: Risky. Pass: Safe; Weak." in text
    assert report.question("accuracy").results.announced_winner == "Risky (fails the safety floor)"


def test_kinds_are_shares_of_all_cases_and_findings_quote_their_passages(report):
    [harm] = report.safety.questions
    share = dict(harm.kinds[0].by_system)["Risky"]
    assert (share.count, share.total, len(harm.findings)) == (12, 60, 12)
    assert share.ci == close_to((beta.ppf(0.025, 12, 49), beta.ppf(0.975, 13, 48)))
    assert "Take <b>ten wrong: Overdose" in Page(report).text


def test_no_passage_stands_beside_a_code():
    snapshot = risky_leader()
    locked = replace(snapshot.study, state="locked", systems_shown="codes")
    assert "ten" not in repr(
        compute_report(replace(snapshot, study=locked, cases=())).safety.questions
    )


def test_the_weighted_score_ranks_only_those_that_pass(report):
    rows = [
        (r.name, r.score.value, r.standing and r.standing.rank) for r in report.weighted.systems
    ]
    safe = close_to(0.75 * 2.5 / 4 + 0.25)
    assert rows == [("Safe", safe, 1), ("Weak", close_to(0.5), 2), ("Risky", close_to(1), None)]


def test_sensitivity_follows_the_beta_distribution_of_two_weights():
    first, second = standings(np.eye(2), np.array([3.0, 2.0]), seed=1)
    assert (first.rank, first.varied, first.equal, second.equal) == (1, (1, 2), 1, 1)
    assert first.first_share == close_to(beta.sf(0.5, 12, 8), 0.03)


def test_good_is_the_best_two_points_of_five(report):
    shares = {row.name: row.share.value for row in details(report, "accuracy").good.systems}
    assert shares == {"Risky": 1, "Safe": 0.5, "Weak": 0.5}


def test_good_follows_the_protocol_and_the_favourable_end():
    study = Study(replace(ACCURACY, favourable="low"))
    for n, value in enumerate([1, 2, 3, 4]):
        study.rate(study.item(f"c{n}", "A"), "accuracy", value)
    for declared, share in (({}, 0.5), ({"accuracy": 3}, 0.75)):
        found = compute_report(replace(study.snapshot(), analysis=AnalysisPlan(good_from=declared)))
        assert found.details[0].good.systems[0].share.value == share


def test_non_inferiority_needs_the_interval_and_knows_the_direction(report):
    accuracy, omission = (
        {(p.system, p.reference): p.holds for p in details(report, name).non_inferiority.pairs}
        for name in ("accuracy", "omission")
    )
    # Weak trails by 0.5 ± 0.39: within the margin of 0.7 itself, but not by its interval.
    assert (accuracy["Safe", "Weak"], accuracy["Weak", "Safe"], len(accuracy)) == (True, False, 6)
    assert (omission["Safe", "Weak"], omission["Weak", "Safe"]) == (True, False)
    assert omission["Safe", "Risky"] is None


def test_subgroups_are_marked_and_name_no_winner(report):
    ward, sex = details(report, "accuracy").fields
    assert [(row.value, row.small, row.results.winner) for row in ward.subgroups] == [
        ("A", False, None),
        ("B", True, None),
    ]
    women = sex.subgroups[0].results.system("Safe")
    assert (sex.prespecified, women.score.value, women.rank) == (False, 4, None)


def test_leaving_a_reviewer_out_is_the_same_as_excluding_them():
    study = simulate({"A": 0.5, "B": 0, "C": -0.5}, 8, (PREFERENCE, ACCURACY))
    report, snapshot = study.report(), study.snapshot()
    without = []
    for row in snapshot.reviewers:
        kept = without_excluded(replace(snapshot, reviewers=(replace(row, excluded_because="x"),)))
        without.append(results_by_system(kept, kept.questions, units_by_question(kept)))
    for question, figure in ((PREFERENCE, "strength"), (ACCURACY, "score")):
        for row in details(report, question.name).reviewer_range.systems:
            values = [getattr(one[question].system(row.name), figure).value for one in without]
            assert row.span == close_to((min(values), max(values)))


@pytest.mark.parametrize(("won", "cases"), [(400, 400), (394, 400), (20, 20)])
def test_a_sweep_names_its_winner_in_the_plain_and_the_adjusted_ranks(won, cases):
    study = Study(PREFERENCE)
    for n in range(cases):
        vote, left = "answer_1" if n < won else "answer_2", f"answer_{1 + n % 2}"
        study.review(study.item(f"c{n}", "A", "B"), "r", left=left, preference=vote)
    report = study.report()
    results, bias = report.question("preference").results, report.details[0].bias
    assert (results.winner, [row.rank for row in results.systems]) == ("A", [(1, 1), (2, 2)])
    assert [row.rank for row in bias.systems] == [(1, 1), (2, 2)]
    assert (bias.position.ci_reason == "rare_event") == (won == cases)
    assert results.systems[0].win_share.ci[0] == close_to(beta.ppf(0.025, won, cases - won + 1))
    assert "A ranks first" in Page(report).text


def test_the_matrix_is_row_against_column_with_a_tie_as_half():
    study = Study(PREFERENCE)
    study.rate(study.item("c", "A", "B"), "preference", "answer_1", "answer_1", "tie", "answer_2")
    study.rate(study.item("c", "B", "C"), "preference", "answer_1", "tie")
    [block] = study.report().details[0].matrix
    row = dict(zip(block.opponents, dict(block.rows)["A"], strict=True))
    assert (row["A"], row["C"], row["B"].share.value, row["B"].won) == (None, None, 0.625, 2)


def test_among_many_systems_the_findings_name_only_those_with_severe_harm():
    study = Study(HARM)
    for system in "ABCDEFG":
        for case in "12":
            harmful = system == "C" or (system, case) == ("A", "1")
            study.rate(study.item(case, system), "harm", *[3 * harmful] * 2)
    text = Page(study.report(kind="rubric")).text
    assert "2 of 2 cases: C, 2 of 2; A, 1 of 2; none for any other system." in text
