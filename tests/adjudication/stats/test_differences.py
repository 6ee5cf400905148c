import numpy as np

from adjudication.stats.differences import holm, mcnemar, paired_t
from tests.adjudication.stats.oracles import close_to, expectations


def test_holm_matches_r(shared):
    [known] = expectations(shared)["calculations"]["holm"]
    assert holm(known["p"]) == close_to(known["adjusted"])


def test_a_test_that_could_not_be_made_still_enlarges_the_family():
    assert holm([0.02, None, None]) == [close_to(0.06), None, None]


def test_mcnemar_matches_r(shared):
    for known in expectations(shared)["calculations"]["mcnemar_exact"]:
        differences = np.array([1.0] * known["b"] + [-1.0] * known["c"] + [0.0] * 30)
        assert mcnemar(differences).p == close_to(known["p"])


def test_without_discordant_cases_nothing_differs():
    assert mcnemar(np.zeros(40)).p == 1


def test_a_few_discordant_cases_get_no_approximate_interval():
    difference = mcnemar(np.array([1.0] * 4 + [0.0] * 196))
    assert (difference.p, difference.estimate.ci_reason) == (close_to(2 / 16), "rare_event")


def test_a_paired_test_needs_two_shared_cases():
    none, one, constant = (paired_t(np.full(cases, 0.1)) for cases in (0, 1, 40))
    assert [none.p, one.p, constant.p] == [None, None, 2 / 2**40]
    assert none.estimate.reason == "no_shared_cases"
    assert (one.estimate.ci_reason, constant.estimate.ci_reason) == ("few_cases", "zero_width")


def test_no_p_is_below_a_coin_s_chance_of_the_same_signs():
    assert paired_t(np.array([1, 1, 1.1])).p == 2 / 2**3
    assert paired_t(np.array([1.0] * 5 + [0] * 95)).p == 2 / 2**5
    assert paired_t(np.zeros(30)).p == 1
