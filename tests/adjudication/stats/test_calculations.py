"""The reference values for repeated runs, judges, sample sizes and points."""

from collections import defaultdict

import numpy as np
import pytest
from scipy import stats

from adjudication.report.evaluations.exam import exam_result
from adjudication.report.evaluations.runs import pass_rates
from adjudication.snapshot.points import checklist_score
from adjudication.stats import sample_size
from adjudication.stats.estimate import clipped
from adjudication.stats.judge import calibrate, corrected_mean
from annotate.errors import Refusal
from tests.adjudication.stats.oracles import Oracle, close_to, expectations


@pytest.fixture
def calculations(shared):
    return expectations(shared)["calculations"]


def test_no_kind_of_reference_value_is_without_a_test(shared, calculations):
    assert calculations.keys() == {
        *("binomial_upper_bound", "holm", "mcnemar_exact"),
        *("pass_k", "paired_sample_size", "healthbench", "mir"),
    }
    kinds = {entry["kind"] for entry in expectations(shared)["datasets"].values()}
    assert kinds == {"agreement", "blinding", "pairwise", "scores", "judge"}


def test_pass_rates(calculations):
    for row in calculations["pass_k"]:
        rates = pass_rates([(row["passes"], row["runs"]), (0, row["k"] - 1)], row["k"], 1)
        assert rates.at_least_one.value == close_to(row["pass_at_k"])
        assert rates.every_one.value == close_to(row["pass_hat_k"])
        assert (rates.cases, rates.too_few_runs) == (1, 1)
    assert pass_rates([(1, 2)], 3, 1).every_one.reason == "empty_denominator"


def test_sample_sizes(calculations):
    for tolerance in (0.05, 0.01):
        bounds = [row for row in calculations["binomial_upper_bound"] if not row["events"]]
        enough = min(row["cases"] for row in bounds if row["upper95_one_sided"] <= tolerance)
        assert sample_size.for_safety(tolerance) == enough


def test_sample_sizes_worked_by_hand():
    assert sample_size.for_share(0.5, 0.05, 1, 0.3) == 385  # the familiar 384.16
    assert sample_size.for_share(0.5, 0.05, 4, 1) == 385  # Identical items add nothing.
    assert sample_size.for_share(0.5, 0.05, 4, 0) == 97
    assert sample_size.for_alpha(0.05, 0.15, 30) == 270


def test_scores_by_points(calculations):
    for row in calculations["healthbench"]:
        scores = [checklist_score(each["points"], each["met"]) for each in row["examples"]]
        assert scores == [close_to(each["score"]) for each in row["examples"]]
        overall = clipped(np.mean([score for score in scores if score is not None]))
        assert overall == close_to(row["overall"])
        assert overall != close_to(row["WRONG_clipped_per_example"])
    for row in calculations["mir"]:
        result = exam_result((row["correct"], row["wrong"], row["blank"]), (3, -1, 0))
        assert result == (close_to(row["score"]), close_to(row["net"]))


def test_a_judge_against_the_experts(shared):
    oracle, items = Oracle(shared, "judge_calibration"), defaultdict(dict)
    for row in oracle.rows:
        items[row["item"]][row["rater"]] = int(row["value"])
    both = [item for item in items.values() if "expert" in item]
    cases = [[(item["expert"], item["judge"])] for item in both]
    found = calibrate(cases, 1)
    judge_only = np.array([item["judge"] for item in items.values() if "expert" not in item])
    expert, judged = (np.array([item[who] for item in both]) for who in ("expert", "judge"))
    # The oracle's weight is 1, which checks the parts. Ours is tuned.
    untuned = judge_only.mean() + (expert - judged).mean()
    margin = 1.959964 * np.hypot(stats.sem(judge_only, ddof=0), stats.sem(expert - judged, ddof=0))
    n, others = len(expert), len(judge_only)
    weight = (
        np.cov(expert, judged, ddof=0)[0, 1] / (1 + n / others) / np.var([*judged, *judge_only])
    )
    value = np.mean(expert - weight * judged) + weight * judge_only.mean()
    error = np.hypot(
        np.std(expert - weight * judged) / (n - 2) ** 0.5, weight * stats.sem(judge_only, ddof=0)
    )
    corrected = corrected_mean(expert, judged, judge_only, sampled_at_random=True)
    assert corrected.ci == close_to(stats.t.interval(0.95, n - 2, value, error))
    figures = ("sensitivity", "specificity", "macro_f1", "cohen_kappa", "false_pass_rate")
    assert {key: close_to(oracle[key]) for key in oracle.expected} == {
        **{name: getattr(found, name).value for name in figures},
        "confusion": found.table,
        "false_pass_rate_ci95": list(found.false_pass_rate.ci),
        "ppi_pass_rate": untuned,
        "ppi_pass_rate_ci95": [untuned - margin, untuned + margin],
    }
    with pytest.raises(Refusal, match="at random"):
        corrected_mean(expert, judged, judge_only, sampled_at_random=False)


def test_a_judge_that_passes_everything_leaves_the_experts_exact_interval():
    expert = np.array([0.0] + [1] * 59)
    found = corrected_mean(expert, np.ones(60), np.ones(300), sampled_at_random=True)
    assert (found.value, found.ci[0]) == (close_to(59 / 60), close_to(0.9106, 1e-4))


def test_without_an_expert_failure_a_judge_has_no_sensitivity():
    found = calibrate([[(1, 1)]] * 12, 1)
    assert (found.sensitivity.reason, found.cohen_kappa.reason) == (
        "empty_denominator",
        "no_variation",
    )
    assert calibrate([], 1).macro_f1.reason == "empty_denominator"
