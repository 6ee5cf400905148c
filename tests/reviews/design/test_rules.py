import csv
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from reviews.design.boundaries import boundaries
from reviews.design.looking import next_look
from reviews.design.records import FloorResult
from reviews.design.scores import FirstRating, score_table
from reviews.design.terms import Design, all_matchings, doubles_due, matched_places

NAN = float("nan")


def with_t(t, cases):
    """Differences whose paired t is just this."""
    noise = np.resize([1.0, -1.0], cases)
    return noise + t * noise.std(ddof=1) / cases**0.5


def t_for(z, cases):
    return stats.t.isf(stats.norm.sf(z), cases - 1)


def looks_on(design, scores, floors=()):
    looks = []
    while not looks or looks[-1].outcome == "go_on":
        looks.append(next_look(design, looks, np.array(scores, float), floors))
    return looks


def noisy(means, cases, sd=0.5):
    return np.array(means) + np.random.default_rng(1).normal(0, sd, (cases, len(means)))


def test_boundaries_are_those_of_rpact(shared):
    with (shared / "oracles" / "sequential_boundaries.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 12
    for row in rows:
        found = boundaries(
            tuple(map(int, row["look_sizes"].split())), float(row["two_sided_alpha"])
        )
        assert found == pytest.approx([*map(float, row["z_boundaries"].split())], abs=1e-4)


@pytest.mark.parametrize(
    ("cases", "sizes"),
    [
        (200, (40, 80, 120, 160, 200)),
        (102, (30, 41, 62, 82, 102)),
        (82, (33, 50, 66, 82)),
        (50, (30, 40, 50)),
        (8, (8,)),
    ],
)
def test_looks_come_at_fifths_but_not_before_thirty_cases(cases, sizes):
    assert Design("best", 2, cases).look_sizes == sizes


@pytest.mark.parametrize("systems", range(2, 9))
def test_a_matching_shows_each_system_once_and_all_of_them_show_every_pair(systems):
    once = Counter(place for pair in matched_places(systems, 1) for place in pair)
    assert (set(once.values()), len(once)) == ({1}, systems - systems % 2)
    for matchings in (all_matchings(systems), 99):
        pairs = sorted(tuple(sorted(pair)) for pair in matched_places(systems, matchings))
        assert pairs == list(combinations(range(systems), 2))


def test_a_fifth_of_the_items_and_at_least_fifty_get_two_reviews():
    assert [doubles_due(items) for items in (30, 100, 250, 1000)] == [30, 50, 50, 200]


def test_a_vote_scores_against_the_systems_then_in_and_the_odd_one_scores_zero():
    votes = [
        FirstRating(0, "a", 0, 1, 1),
        FirstRating(0, "a", 0, 1, 0),
        FirstRating(0, "a", 2, 3, -1),
    ]
    # (wins - losses) * (5 - 1) / (2 * 2), with the mean of a pair's two votes. The sixth has left.
    [row] = score_table(Design("best", 6, 30, 1), 1, votes, {"a": 4})
    np.testing.assert_equal(row, [0.5, -0.5, -1, 1, 0, NAN])


def test_a_group_counts_once_and_a_missing_answer_is_not_replaced():
    rows = [("a", 0, 5), ("a", 0, 4), ("a", 1, 2), ("b", 0, 1.5), ("c", 1, 3)]
    ratings = [FirstRating(int(case == "c"), case, system, None, v) for case, system, v in rows]
    table = score_table(Design("best", 2, 30), 3, ratings, {})
    np.testing.assert_equal(table, [[3, 2], [NAN, 3], [NAN, NAN]])


@pytest.mark.parametrize(("beyond", "outcome"), [(0.002, "decided"), (-0.002, "go_on")])
def test_a_pair_is_decided_where_its_t_has_the_boundarys_tail(beyond, outcome):
    gaps = with_t(t_for(3.0902 + beyond, 30), 30)
    look = next_look(Design("best", 2, 150), [], np.column_stack([gaps, 0 * gaps]))
    assert look.outcome == outcome
    error = stats.sem(gaps)
    assert look.pairs[0].half_width == pytest.approx(t_for(3.0902, 30) * error, abs=1e-4)


@pytest.mark.parametrize(("differing", "outcome"), [(5, "not_shown"), (6, "decided")])
def test_no_p_is_below_a_coins_for_the_cases_that_differ(differing, outcome):
    scores = np.array([[1.0, 0]] * differing)
    assert next_look(Design("best", 2, differing), [], scores).outcome == outcome


def test_each_decision_lowers_the_boundary_for_the_rest():
    """At 0.05 / 3 the first boundary is 3.4029, and at 0.05 it is 3.0902."""
    gaps = with_t(t_for(3.2, 30), 30)
    design = Design("best", 3, 150)
    alone = next_look(
        design, [], np.column_stack([gaps, 0 * gaps, gaps / 2 + noisy([0], 30, 9)[:, 0]])
    )
    helped = next_look(design, [], np.column_stack([gaps, 0 * gaps, 0 * gaps - 9]))
    assert (alone.outcome, alone.boundary) == ("go_on", pytest.approx(3.4029, abs=1e-4))
    assert (helped.winner, helped.boundary) == (0, pytest.approx(3.0902, abs=1e-4))


def test_a_beaten_system_leaves_and_its_pairs_keep_their_last_look():
    scores = noisy([0, 0, -3], 150)
    first, *_, last = looks_on(Design("best", 3, 150), scores)
    assert first.remaining == (0, 1)
    assert [(pair.look, pair.cases) for pair in last.pairs[1:]] == [(1, 30), (1, 30)]
    assert (last.outcome, last.winner) == ("not_shown", None)


def test_for_a_ranking_a_system_leaves_only_when_all_its_pairs_are_decided():
    [first, *_] = looks_on(Design("ranking", 3, 150), noisy([0, -3, -3], 150))
    assert first.remaining == (1, 2)


@pytest.mark.parametrize(("t", "outcome"), [(1.0, "not_shown"), (1.02, "go_on")])
def test_past_half_way_a_study_without_hope_stops(t, outcome):
    """At 90 of 150 cases the bar is sqrt(0.6) * (2.1140 - 1.2816 * sqrt(0.4)) = 1.0096."""
    design, looks = Design("best", 2, 150), []
    for cases, its_t in ((30, 0), (60, 0), (90, t)):
        gaps = with_t(its_t, cases)
        looks.append(next_look(design, looks, np.column_stack([gaps, 0 * gaps])))
    assert [look.outcome for look in looks] == ["go_on", "go_on", outcome]


def test_non_inferiority_is_not_shown_by_a_lucky_run_of_ties():
    design = Design("non-inferior", 2, 150, margin=0.1)
    look = next_look(design, [], np.ones((30, 2)))
    t = 0.1 / ((0.1**2 + 0.1 * 0.9) / 30) ** 0.5
    assert look.pairs[0].z == pytest.approx(stats.norm.isf(stats.t.sf(t, 29)))
    assert [look.outcome for look in looks_on(design, np.ones((150, 2)))][-3:] == [
        *["go_on"] * 2,
        "decided",
    ]


def test_a_much_worse_system_is_never_called_non_inferior():
    *_, last = looks_on(Design("non-inferior", 2, 150, margin=0.25, span=4), noisy([-2, 0], 150))
    assert (last.outcome, last.pairs[0].decided) == ("not_shown", 0)


def test_nobody_leaves_or_wins_before_the_floor_which_is_tested_once():
    looks = looks_on(Design("best", 3, 200, floor_cases=124), noisy([0, -3, -6], 200))
    assert [look.cases for look in looks] == [40, 80, 120, 124]
    assert {look.remaining for look in looks} == {(0, 1, 2)}
    assert [look.winner for look in looks] == [None, None, None, 0]
    assert looks[-1].boundary is None


def test_a_system_that_fails_the_floor_neither_wins_nor_puts_another_out():
    failed = [FloorResult("harm", 0, 20, 124, "fail")]
    looks = looks_on(Design("best", 3, 200, floor_cases=124), noisy([0, -3, -6], 200), failed)
    assert looks[-1].winner == 1
    design = Design("non-inferior", 2, 100, floor_cases=124, margin=0.25, span=4)
    assert looks_on(design, noisy([1, 0], 124), failed)[-1].outcome == "not_shown"


def test_no_winner_is_named_if_every_system_is_beaten():
    """Each pair meets on other cases, and they beat each other in a circle."""
    scores = np.full((30, 3), NAN)
    for n in range(30):
        scores[n, n % 3], scores[n, (n + 1) % 3] = 5 + n / 100, 0
    look = next_look(Design("best", 3, 30), [], scores)
    assert ([pair.decided for pair in look.pairs], look.winner) == ([1, -1, 1], None)
