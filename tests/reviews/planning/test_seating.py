"""Bars, capacity, third experts and preferences."""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching, maximum_flow

from reviews.planning.items import PlannedAnswer, PlannedCase
from reviews.planning.staffing import Panelist
from tests.reviews.planning.plans import (
    case_of,
    cases_of,
    linked,
    loads,
    plan_for,
    reviewers_by_item,
    spread,
)


@st.composite
def studies(draw, limited=True):
    rooms = st.sampled_from([None] * 4 + [*range(7)] * limited)
    size = draw(st.integers(1, 8))
    members = st.integers(0, size)  # The last one has left the panel.
    bars = st.frozensets(members, max_size=2)
    panel = [
        Panelist(
            n,
            draw(st.booleans()),
            draw(st.integers(0, 5)) < 5,
            draw(st.integers(0, 2)),
            draw(rooms),
        )
        for n in range(size)
    ]
    cases = [
        PlannedCase(
            case,
            tuple(
                PlannedAnswer(case * 3 + s, s, barred=draw(bars))
                for s in range(draw(st.integers(1, 3)))
            ),
            draw(bars),
            draw(st.dictionaries(members, st.integers(0, 2), max_size=3)),
        )
        for case in range(draw(st.integers(0, 6)))
    ]
    options = {"pairwise": draw(st.booleans()), "reviews_per_item": draw(st.integers(1, 3))}
    return cases, panel, options


def unbarred(panel, cases, item):
    barred = cases[item.case].barred.union(*(answer.barred for answer in item.answers))
    return [panelist for panelist in panel if panelist.member not in barred]


@settings(max_examples=150)
@given(studies(), st.sampled_from(["apart", "never"]))
def test_rules_hold_and_what_is_lacking_is_counted(study, same_case):
    cases, panel, options = study
    plan = plan_for(cases, panel, same_case=same_case, **options)
    seats = [*(seat for seat, _ in plan.firsts), *plan.vacant]
    slots = product(range(len(plan.items)), range(1, options["reviews_per_item"] + 1))
    assert sorted((seat.item, seat.slot) for seat in seats) == list(slots)
    assert all(p.room is None or loads(plan)[p.member] <= p.room for p in panel)

    kept_apart = defaultdict(list)
    for index, (item, seated) in enumerate(zip(plan.items, reviewers_by_item(plan), strict=True)):
        allowed = unbarred(panel, cases, item)
        assert set(seated) <= {p.member for p in allowed if p.in_batch}
        kept_apart[item.case if same_case == "never" else index].append((seated, allowed))
    lacking = 0
    for items in kept_apart.values():
        inside = [member for seated, _ in items for member in seated]
        assert len(inside) == len(set(inside))
        thirds = [
            [p.adjudicates and p in allowed and p.member not in inside for p in panel]
            for _, allowed in items
        ]
        lacking += sum(maximum_bipartite_matching(csr_array(thirds), perm_type="column") < 0)
    assert plan.without_third == lacking


@settings(max_examples=150)
@given(studies(), st.booleans())
def test_as_many_seats_are_filled_as_a_maximum_flow_allows(study, disputable):
    cases, panel, options = study
    plan = plan_for(cases, panel, disputable=disputable, **options)
    source, sink = len(panel), len(panel) + 1
    edges = np.zeros((sink + 1 + len(plan.items),) * 2, np.int32)
    for node, item in enumerate(plan.items, sink + 1):
        edges[source, node] = item.reviews
        edges[node, [p.member for p in unbarred(panel, cases, item)]] = 1
    for p in panel:
        edges[p.member, sink] = p.in_batch * (99 if p.room is None else p.room)
    assert len(plan.firsts) == maximum_flow(csr_array(edges), source, sink).flow_value


@given(studies(limited=False))
def test_the_last_third_expert_is_seated_only_if_nobody_else_can_be(study):
    cases, panel, options = study
    plan = plan_for(cases, panel, **options)
    for item, seated in zip(plan.items, reviewers_by_item(plan), strict=True):
        left_over = [p for p in unbarred(panel, cases, item) if p.member not in seated]
        if any(panel[m].adjudicates for m in seated) and not any(p.adjudicates for p in left_over):
            assert not any(p.in_batch for p in left_over)


def test_loads_are_even_within_each_capacity():
    panel = [Panelist(n, True, room=room) for n, room in enumerate([0, 10, 30, None, None, 500])]
    assert loads(plan_for(cases_of(100, 3), panel, pairwise=False)) == pytest.approx(
        {1: 10, 2: 30, 3: 187, 4: 187, 5: 187}, abs=1
    )


def test_loads_are_even_despite_bars():
    cases = [case_of(n, 3, barred=frozenset({0, 1} if n % 3 else {n % 7})) for n in range(60)]
    assert spread(loads(plan_for(cases, 7)).values()) <= 1


def specialties(*fits, each):
    return [case_of(n, 3, fit=dict(fits[n % len(fits)])) for n in range(each * len(fits))]


def matches(plan, cases):
    return Counter(cases[plan.items[s.item].case].fit.get(s.member, 0) for s, _ in plan.firsts)


def test_preferred_reviewers_are_used_and_only_a_link_is_spared():
    cases = specialties({0: 1, 1: 1, 2: 1}, {3: 1, 4: 1, 5: 1}, each=20)
    plan = plan_for(cases, 6)
    assert matches(plan, cases) == {1: 238, 0: 2}
    assert linked(reviewers_by_item(plan)) == [set(range(6))]
    assert set(loads(plan).values()) == {40}


def test_a_scarce_specialist_spends_an_even_load_on_the_best_matches():
    cases = specialties({0: 2}, {0: 1}, {}, each=10)
    plan = plan_for(cases, 6)
    assert matches(plan, cases) == {2: 30, 0: 150}
    assert set(loads(plan).values()) == {30}
