"""Which items are planned: all pairs, a baseline, a sample, late systems, the double share."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.errors import Refusal
from reviews.planning.items import PlannedAnswer, PlannedCase, check_budget, count_items
from reviews.protocol.planning import PlanningSection
from tests.reviews.planning.plans import cases_of, linked, plan_for, spread, systems_of


def with_late_systems(case):
    """Systems 0 and 1 are planned already; 2 and 3 are new."""
    return PlannedCase(case, tuple(PlannedAnswer(case * 4 + s, s, is_new=s > 1) for s in range(4)))


@pytest.mark.parametrize(
    ("options", "baseline", "expected"),
    [
        ({"pairwise": False}, "unused", [(2,), (3,)]),
        ({}, "unused", [(0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]),
        ({"pairs": "baseline", "baseline": 0}, "old", [(0, 2), (0, 3)]),
        ({"pairs": "baseline", "baseline": 3}, "new", [(0, 3), (1, 3), (2, 3)]),
        ({"pairs": "baseline", "baseline": 9}, "missing", []),
    ],
)
def test_only_items_with_a_new_answer_are_planned(options, baseline, expected):
    plan = plan_for([with_late_systems(0)], 3, **options)
    assert sorted(map(systems_of, plan.items)) == expected
    pairwise = options.get("pairwise", True)
    assert count_items(2, 2, pairwise=pairwise, baseline=baseline) == len(expected)


def test_the_double_share_is_even_over_systems():
    plan = plan_for(cases_of(50, 4), 5, pairwise=False, reviews_per_item=1, double_share=0.2)
    assert Counter((*systems_of(item), item.reviews) for item in plan.items) == {
        (system, reviews): count for system in range(4) for reviews, count in [(1, 40), (2, 10)]
    }


@given(
    st.integers(1, 20),
    st.integers(2, 7),
    st.integers(1, 3),
    st.integers(0, 150),
    st.text(max_size=2),
)
def test_a_sample_is_connected_balanced_and_within_budget(cases, systems, reviews, extra, seed):
    budget = (systems - 1) * reviews + extra
    plan = plan_for(
        cases_of(cases, systems),
        4,
        seed=seed,
        pairs="sample",
        review_budget=budget,
        reviews_per_item=reviews,
    )
    pairs = list(combinations(range(systems), 2))
    assert len(plan.items) == min(budget // reviews, cases * len(pairs))
    assert len({(item.case, systems_of(item)) for item in plan.items}) == len(plan.items)
    compared = Counter(map(systems_of, plan.items))
    assert linked(compared) == [set(range(systems))]
    assert spread(compared[pair] for pair in pairs) <= 2
    by_case = Counter(item.case for item in plan.items)
    assert spread(by_case[case] for case in range(cases)) <= 1


@given(st.integers(1, 60), st.floats(0, 1))
def test_the_budget_pays_for_the_double_share_too(budget, share):
    plan = plan_for(
        cases_of(20, 3),
        3,
        pairs="sample",
        review_budget=budget,
        reviews_per_item=1,
        double_share=share,
    )
    assert budget - 1 <= len(plan.firsts) <= budget


@pytest.mark.parametrize("seed", "abc")
def test_the_least_budget_finds_the_only_case_that_links_two_groups(seed):
    answered = [(0, 1)] * 9 + [(2, 3)] * 9 + [(1, 2)]
    cases = [
        PlannedCase(n, tuple(PlannedAnswer(n * 4 + s, s) for s in own))
        for n, own in enumerate(answered)
    ]
    plan = plan_for(cases, 3, seed=seed, pairs="sample", review_budget=6)
    assert sorted(map(systems_of, plan.items)) == [(0, 1), (1, 2), (2, 3)]


def test_a_sample_links_late_systems_to_the_old_ones():
    plan = plan_for([with_late_systems(n) for n in range(5)], 3, pairs="sample", review_budget=4)
    assert linked([(0, 1), *map(systems_of, plan.items)]) == [{0, 1, 2, 3}]


def test_a_budget_too_small_to_link_the_systems_is_refused():
    check_budget(5, 8, PlanningSection())
    with pytest.raises(Refusal, match="at least 8"):
        check_budget(5, 7, PlanningSection())
