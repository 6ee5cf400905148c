import numpy as np
import pytest
from scipy.stats import beta

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.means import exact_bounds, means, proportions
from tests.adjudication.stats.oracles import close_to, expectations


def column(values):
    return np.array(values, dtype=float)[:, None]


def test_each_replicate_draws_as_many_cases_as_there_are_with_replacement():
    drawn = resample(np.eye(25), lambda sums: sums, seed=3)
    assert drawn.shape == (2000, 25)
    assert (drawn.sum(axis=1) == 25).all()
    assert (drawn == 0).mean() == close_to((24 / 25) ** 25, 0.01)
    assert drawn.mean(axis=0) == close_to(np.ones(25), 0.1)


def test_the_seed_decides_the_draw():
    first, again, other = (resample(np.eye(12), lambda sums: sums, seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_the_interval_is_the_middle_95_percent():
    assert percentile_estimate(0.5, np.linspace(0, 1, 2000), 10).ci == close_to((0.025, 0.975))


@pytest.mark.parametrize(
    ("replicates", "cases", "reason"),
    [
        (np.linspace(0, 1, 2000), 9, "few_cases"),
        (np.ones(2000), 50, "zero_width"),
        (np.r_[np.linspace(0, 1, 1899), [np.nan] * 101], 50, "undefined_replicates"),
        (np.full(2000, np.nan), 50, "undefined_replicates"),
    ],
)
def test_a_misleading_interval_is_withheld(replicates, cases, reason):
    estimate = percentile_estimate(0.5, replicates, cases)
    assert (estimate.value, estimate.ci, estimate.ci_reason) == (0.5, None, reason)


def test_a_few_undefined_replicates_are_dropped_and_counted():
    estimate = percentile_estimate(0.5, np.r_[np.linspace(0, 1, 1900), [np.nan] * 100], 50)
    assert (estimate.ci, estimate.dropped_replicates) == (close_to((0.025, 0.975)), 100)


def test_the_interval_of_a_mean_is_near_the_normal_one():
    scores = np.random.default_rng(5).normal(3, 1, (400, 1))
    margin = 1.96 * scores.std() / 20
    [mean] = means(scores, np.ones_like(scores), seed=1)
    assert mean.ci == close_to((scores.mean() - margin, scores.mean() + margin), 0.01)


def test_exact_bounds_match_r(shared):
    for known in expectations(shared)["calculations"]["binomial_upper_bound"]:
        events, cases = known["events"], known["cases"]
        one_sided = known["lower95_one_sided"], known["upper95_one_sided"]
        assert exact_bounds(events, cases, tail=0.05) == close_to(one_sided)
        outcomes = column([1] * events + [0] * (cases - events))
        [share] = proportions(outcomes, np.ones_like(outcomes), seed=1)
        assert share.ci == close_to(tuple(known["ci95_two_sided"]))


def test_a_rare_event_among_clustered_ratings_is_not_bootstrapped():
    [share] = proportions(column([1] * 3 + [0] * 97), column([4] * 100), seed=1)
    assert share.ci == close_to((beta.ppf(0.025, 0.75, 100.25), beta.ppf(0.975, 1.75, 99.25)))


def test_cases_of_unequal_size_count_for_fewer_in_an_exact_interval():
    totals = column([1] * 30 + [3] * 10)
    [share] = proportions(totals, totals, seed=1)
    assert share.ci == close_to((0.025 ** (120 / 60**2), 1))


def test_a_share_that_never_varies_has_an_exact_interval():
    [share] = proportions(column([1] * 40), column([2] * 40), seed=1)
    assert share.ci == close_to((beta.ppf(0.025, 20, 21), beta.ppf(0.975, 21, 20)))
