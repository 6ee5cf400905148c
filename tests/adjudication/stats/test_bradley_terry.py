from math import log

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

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


def test_separated_replicates_are_regularised_and_counted():
    wins = np.zeros((20, 2, 2))
    wins[1:, 0, 1] = wins[0, 1, 0] = 1
    [component] = fit_components(wins, seed=1)
    assert not component.regularised
    assert component.regularised_replicates / 2000 == close_to((19 / 20) ** 20, 0.04)
    assert component.strengths[0].ci[1] == close_to(log(20.5 / 0.5) / 2)


def test_a_link_that_rests_on_one_case_gives_no_interval_and_no_test():
    wins = np.zeros((30, 4, 4))
    wins[:, 0, 1] = wins[:20, 1, 0] = wins[:, 2, 3] = wins[:20, 3, 2] = 1
    wins[0, 1, 2] = wins[0, 2, 1] = 1
    [component] = fit_components(wins, seed=1)
    assert {strength.ci_reason for strength in component.strengths} == {"undefined_replicates"}
    assert {difference.p for difference in component.differences.values()} == {None}


def test_a_system_seen_in_few_cases_is_not_tested_however_large_the_study():
    wins = np.zeros((60, 3, 3))
    wins[:30, 0, 1] = wins[30:, 1, 0] = 1
    wins[:4, 2, :2] = 2
    [component] = fit_components(wins, seed=1)
    assert component.strengths[2].ci_reason == "few_cases"
    assert (component.differences[2, 0].p, component.differences[0, 1].p) == (None, close_to(1))
