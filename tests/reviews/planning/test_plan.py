from collections import Counter, defaultdict
from itertools import combinations, pairwise, product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from annotate.errors import Refusal
from reviews.planning.items import PlannedAnswer
from reviews.planning.plan import make_plan
from reviews.planning.staffing import Panelist, check_staffing
from reviews.protocol import PlanningSection


def plan_for(cases, systems, panel, *, pairwise=True, seed="seed", **settings):
    material = {c: [PlannedAnswer(c * 100 + s, s) for s in range(systems)] for c in range(cases)}
    if isinstance(panel, int):
        panel = [Panelist(n, True) for n in range(panel)]
    return make_plan(material, panel, PlanningSection(**settings), seed, pairwise=pairwise)


def reviewers_by_item(plan):
    found = defaultdict(list)
    for seat, _ in plan.firsts:
        found[seat.item].append(seat.member)
    return found


def queues(plan):
    """Each reviewer's (item, is a repeat), in order."""
    turns = [(at, seat, False) for seat, at in plan.firsts]
    turns += [(at, seat, True) for seat, at in plan.repeats]
    found = defaultdict(list)
    for _, seat, is_repeat in sorted(turns, key=lambda turn: turn[0]):
        found[seat.member].append((seat.item, is_repeat))
    return found


def is_staffed(panel, items=1):
    try:
        check_staffing(panel, items)
    except Refusal:
        return False
    return True


panels = st.lists(st.tuples(st.booleans(), st.booleans()), min_size=3, max_size=12).map(
    lambda flags: [Panelist(n, *pair) for n, pair in enumerate(flags)]
)


@given(panels, st.integers(1, 8), st.integers(2, 4), st.booleans(), st.text(max_size=3))
def test_each_item_has_two_reviewers_and_keeps_a_third(panel, cases, systems, is_pairwise, seed):
    assume(is_staffed(panel))
    plan = plan_for(cases, systems, panel, pairwise=is_pairwise, seed=seed)
    expected = {
        tuple(c * 100 + s for s in group)
        for c in range(cases)
        for group in combinations(range(systems), 2 if is_pairwise else 1)
    }
    assert sorted(tuple(sorted(a.answer for a in i.answers)) for i in plan.items) == sorted(
        expected
    )
    by_item = reviewers_by_item(plan)
    assert len(by_item) == len(expected)
    for members in by_item.values():
        assert len(members) == len(set(members)) == 2
        assert all(panel[member].in_batch for member in members)
        assert any(p.adjudicates and p.member not in members for p in panel)


def test_staffing_accepts_exactly_the_panels_that_can_work():
    for size in range(6):
        for flags in product(product([True, False], repeat=2), repeat=size):
            panel = [Panelist(n, *pair) for n, pair in enumerate(flags)]
            possible = any(
                third.adjudicates and third not in pair
                for pair in combinations([p for p in panel if p.in_batch], 2)
                for third in panel
            )
            assert is_staffed(panel) == possible, panel


@given(panels, st.integers(1, 6))
def test_by_protocol_nobody_gets_a_case_twice(panel, cases):
    panel += [Panelist(len(panel) + n, n == 0) for n in range(3)]
    assume(is_staffed(panel, 2))
    plan = plan_for(cases, 2, panel, pairwise=False, same_case="never")
    on_case = defaultdict(list)
    for seat, _ in plan.firsts:
        on_case[plan.items[seat.item].case].append(seat.member)
    for members in on_case.values():
        assert len(set(members)) == 4
        assert sum(p.adjudicates and p.member not in members for p in panel) >= 2


@pytest.mark.parametrize("size", [3, 6, 7, 30])
def test_loads_sides_and_partners_are_even(size):
    plan = plan_for(200, 4, size)
    loads = Counter(seat.member for seat, _ in plan.firsts)
    assert max(loads.values()) - min(loads.values()) <= 1

    left, shown = Counter(), Counter()
    for seat, _ in plan.firsts:
        systems = [answer.system for answer in plan.items[seat.item].answers]
        left[seat.member, systems[seat.swapped]] += 1
        shown.update((seat.member, system) for system in systems)
    for system in range(4):
        assert sum(left[m, system] for m in loads) == 600  # half of 200 cases x 3 pairs x 2
    assert all(abs(left[key] - count / 2) <= 2 for key, count in shown.items())

    partners = {frozenset(members) for members in reviewers_by_item(plan).values()}
    assert len(partners) >= 0.9 * size * (size - 1) / 2


def test_odd_items_go_to_those_who_have_had_least():
    panel = [Panelist(0, True, earlier_load=9), *(Panelist(n, True, True, 8) for n in (1, 2))]
    assert sorted(reviewers_by_item(plan_for(1, 2, panel))[0]) == [1, 2]


def test_repeats_come_back_later_to_the_same_reviewer():
    plan = plan_for(60, 3, 4, repeat_share=0.2, repeat_distance=12)
    for queue in queues(plan).values():
        repeats = [item for item, is_repeat in queue if is_repeat]
        assert len(repeats) == len(set(repeats)) == 18  # a fifth of 90
        for item in repeats:
            assert queue.index((item, True)) - queue.index((item, False)) - 1 >= 12


def test_a_queue_too_short_for_the_distance_has_no_repeats():
    assert plan_for(4, 2, 3, repeat_share=1, repeat_distance=5).repeats == []


def test_answers_to_one_case_are_far_apart_in_a_queue():
    plan = plan_for(50, 5, 3, pairwise=False, repeat_share=0)
    for queue in queues(plan).values():
        places = defaultdict(list)
        for place, (item, _) in enumerate(queue):
            places[plan.items[item].case].append(place)
        gaps = [b - a for same_case in places.values() for a, b in pairwise(same_case)]
        assert min(gaps) >= len(queue) / 8  # A plain shuffle would put some side by side.


def test_place_in_the_queue_and_in_the_item_says_nothing_of_the_system():
    plan = plan_for(400, 2, 3, pairwise=False)
    for system in range(2):
        positions = [at for s, at in plan.firsts if plan.items[s.item].answers[0].system == system]
        assert sum(positions) / len(positions) == pytest.approx(0.5, abs=0.04)
    firsts = Counter(item.answers[0].system for item in plan_for(400, 2, 3).items)
    assert firsts[0] == pytest.approx(200, abs=30)


def test_the_seed_alone_decides_the_plan():
    assert plan_for(10, 3, 4, seed="one") == plan_for(10, 3, 4, seed="one")
    assert queues(plan_for(10, 3, 4, seed="one")) != queues(plan_for(10, 3, 4, seed="two"))
