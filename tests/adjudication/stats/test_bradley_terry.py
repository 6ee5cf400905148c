from math import log

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, special, stats

from adjudication.stats.bradley_terry import fit_components, strengths
from tests.adjudication.stats.oracles import Oracle, close_to, fixed_multiplicities


def fit(wins):
    return strengths(wins[None], wins + wins.T > 0)[0]


def test_a_replicate_weighs_whole_cases(shared):
    oracle = Oracle(shared, "bt_style")
    names = sorted(oracle["theta"])
    cases = sorted({row["case"] for row in oracle.rows})
    weights = dict(zip(cases, fixed_multiplicities(len(cases)), strict=True))
    wins = np.zeros((4, 4))
    for row in oracle.rows:
        a, b = names.index(row["system_a"]), names.index(row["system_b"])
        won = {"a": 1, "tie": 0.5, "b": 0}[row["winner"]]
        wins[a, b] += weights[row["case"]] * won
        wins[b, a] += weights[row["case"]] * (1 - won)
    assert dict(zip(names, fit(wins), strict=True)) == close_to(oracle["replicate_theta"])


@given(arrays(np.float64, (5, 5), elements=st.sampled_from([0, 0, 0, 0.5, 1, 7, 20_000])))
def test_the_fit_expects_as_many_wins_as_each_system_had(wins):
    np.fill_diagonal(wins, 0)
    wins += np.roll(np.eye(5), 1, axis=1)  # a ring of wins keeps the estimate finite
    theta = fit(wins)
    expected = (wins + wins.T) / (1 + np.exp(theta[None, :] - theta[:, None]))
    assert expected.sum(axis=1) == close_to(wins.sum(axis=1), 1e-5)
    assert theta.sum() == close_to(0)


def test_one_virtual_tie_makes_a_clean_sweep_finite():
    lead = log(9.5 / 0.5)
    assert fit(np.array([[0.0, 9.0], [0.0, 0.0]])) == close_to([lead / 2, -lead / 2])


def test_separated_replicates_are_counted_and_allow_for_unseen_losses():
    wins = np.zeros((20, 2, 2))
    wins[1:, 0, 1] = wins[0, 1, 0] = 1
    [component] = fit_components(wins, 0 * wins, seed=1)
    assert not component.regularised
    assert component.regularised_replicates / 2000 == close_to((19 / 20) ** 20, 0.04)
    assert component.strengths[0].ci[1] > log(20.5 / 0.5) / 2 + 1


def test_a_record_of_0_to_120_gets_a_wide_interval():
    wins = np.zeros((30, 3, 3))
    wins[:, :2, 2] = wins[:15, 0, 1] = wins[15:, 1, 0] = 2
    last = fit_components(wins, 0 * wins, seed=1)[0].strengths[2]
    assert last.value == close_to(-3.2, 0.01)
    assert last.ci == (close_to(-7.8, 0.6), close_to(-2.2, 0.15))


def test_the_score_test_is_that_of_a_general_optimiser_s_level_fit():
    chance = np.random.default_rng(3)
    wins = chance.poisson([[0, 1, 0.9], [0.6, 0, 1], [0.3, 0.5, 0]], (40, 3, 3)) * 1.0
    ties = np.triu(chance.poisson(0.3, (40, 3, 3)), 1)
    ties = ties + ties.swapaxes(1, 2) * 1.0
    points = wins + ties / 2

    def chances(third):
        theta = np.array([0, 0, third])
        return special.expit(theta[:, None] - theta)

    p = chances(optimize.minimize_scalar(lambda x: -(points * np.log(chances(x))).sum()).x)
    votes = points + points.swapaxes(1, 2)
    variance = votes.sum(axis=0) * p * (1 - p)
    h = np.linalg.pinv(np.diag(variance.sum(axis=1)) - variance) @ [1, -1, 0]
    d = (points - votes * p).sum(axis=2) @ h
    independent = (wins * p * (1 - p) * (h[:, None] - h) ** 2).sum()
    expected = 2 * stats.t.sf(abs(d.sum()) / max(d @ d, independent) ** 0.5, 39)
    assert fit_components(wins, ties, 1)[0].differences[0, 1].p == close_to(expected)


def test_a_link_that_rests_on_one_case_gives_no_interval_and_no_difference():
    wins = np.zeros((30, 4, 4))
    wins[:, 0, 1] = wins[:20, 1, 0] = wins[:, 2, 3] = wins[:20, 3, 2] = 1
    wins[0, 1, 2] = wins[0, 2, 1] = 1
    [component] = fit_components(wins, 0 * wins, seed=1)
    assert {strength.ci_reason for strength in component.strengths} == {"undefined_replicates"}
    assert min(component.differences[i, j].p for i in (0, 1) for j in (2, 3)) > 0.3


def test_a_system_seen_in_few_cases_shows_no_difference_however_large_the_study():
    wins = np.zeros((60, 3, 3))
    wins[:30, 0, 1] = wins[30:, 1, 0] = 1
    wins[:4, 2, :2] = 2
    [component] = fit_components(wins, 0 * wins, seed=1)
    assert component.strengths[2].ci_reason == "few_cases"
    assert (component.differences[2, 0].p, component.differences[0, 1].p) == (2 / 2**4, close_to(1))
