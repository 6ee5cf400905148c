"""Reproducibility, and balance on the usual study."""

from collections import Counter, defaultdict
from itertools import combinations
from statistics import mean

import pytest

from reviews.planning.items import PlannedAnswer, PlannedCase
from reviews.planning.staffing import Panelist
from tests.reviews.planning.plans import (
    cases_of,
    linked,
    loads,
    plan_for,
    queues,
    reviewers_by_item,
    spread,
)


@pytest.fixture(
    scope="module",
    params=[
        (6, 1, True),
        (6, 5, True),
        (7, 2, True),
        (13, 4, True),
        (30, 1, True),
        (30, 3, True),
        (7, 1, False),
        (30, 2, False),
    ],
    ids=str,
)
def usual(request):
    size, reviews, pairwise = request.param
    return plan_for(cases_of(200, 4), size, pairwise=pairwise, reviews_per_item=reviews), size


def test_loads_differ_by_at_most_one(usual):
    plan, size = usual
    assert (plan.vacant, plan.without_third) == ([], 0)
    assert spread(loads(plan)[member] for member in range(size)) <= 1


def test_each_reviewer_meets_the_systems_equally_often_and_equally_early(usual):
    plan, size = usual
    positions = defaultdict(list)
    for seat, position in plan.firsts:
        for answer in plan.items[seat.item].answers:
            positions[seat.member, answer.system].append(position)
    for member in range(size):
        own = [positions[member, system] for system in range(4)]
        assert spread(map(len, own)) <= 5
        # By chance alone, means of 13 positions would often lie 0.3 apart.
        assert spread(map(mean, own)) <= 0.12


def test_sides_are_even_overall_and_for_each_reviewer(usual):
    plan, size = usual
    left, right = Counter(), Counter()
    for seat, _ in plan.firsts:
        answers = plan.items[seat.item].answers
        assert len(answers) == 2 or not seat.swapped
        shown = answers[::-1] if seat.swapped else answers
        left[seat.member, shown[0].system] += 1
        right[seat.member, shown[-1].system] += 1
    assert all(abs(left[key] - right[key]) <= 4 for key in left | right)
    for system in range(4):
        on_left, on_right = (sum(side[m, system] for m in range(size)) for side in (left, right))
        assert on_left / (on_left + on_right) == pytest.approx(0.5, abs=0.02)


def test_every_two_reviewers_share_about_as_many_items(usual):
    plan, size = usual
    shared = Counter(
        p for seated in reviewers_by_item(plan) for p in combinations(sorted(seated), 2)
    )
    if plan.items[0].reviews > 1:
        counts = [shared[pair] for pair in combinations(range(size), 2)]
        assert min(counts) >= 1
        assert spread(counts) <= max(4, mean(counts) / 10)


@pytest.mark.parametrize("seed", "abcde")
@pytest.mark.parametrize(("cases", "size"), [(4, 4), (8, 8), (12, 11), (30, 30)])
def test_few_items_still_link_all_reviewers(cases, size, seed):
    plan = plan_for(cases_of(cases, 2), size, seed=seed)
    assert linked(reviewers_by_item(plan)) == [set(range(size))]


def test_a_small_double_share_still_links_all_reviewers():
    plan = plan_for(cases_of(50, 4), 12, pairwise=False, reviews_per_item=1, double_share=0.1)
    assert linked(reviewers_by_item(plan)) == [set(range(12))]


def test_odd_items_go_to_those_who_have_had_least():
    panel = [Panelist(0, True, earlier_load=9), *(Panelist(n, True, True, 8) for n in (1, 2))]
    assert sorted(reviewers_by_item(plan_for(cases_of(1, 2), panel))[0]) == [1, 2]


def test_the_order_within_an_item_says_nothing_of_the_system():
    firsts = Counter(item.answers[0].system for item in plan_for(cases_of(400, 2), 3).items)
    assert firsts[0] == pytest.approx(200, abs=30)


SETTINGS = [
    {},
    {"same_case": "never"},
    {"pairs": "sample", "review_budget": 25, "reviews_per_item": 1, "double_share": 0.3},
]


def numbered_plan(number, seed, settings):
    cases = [
        PlannedCase(
            number(case),
            tuple(PlannedAnswer(number(case * 3 + s), number(s)) for s in range(3)),
            barred=frozenset({number(case % 10)}),
            fit={number(case % 4): 1},
        )
        for case in range(12)
    ]
    panel = [Panelist(number(member), member > 2) for member in range(10)]
    return plan_for(cases, panel, seed=seed, **settings)


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_seed_decides_the_plan_and_ids_do_not(settings):
    plan = numbered_plan(int, "one", settings)
    assert plan == numbered_plan(int, "one", settings)
    assert queues(plan) != queues(numbered_plan(int, "two", settings))
    renumbered = numbered_plan(lambda n: 9000 - 7 * n, "one", settings)
    assert queues(renumbered) == {9000 - 7 * n: queue for n, queue in queues(plan).items()}
