from collections import defaultdict
from itertools import pairwise

import pytest

from tests.reviews.planning.plans import cases_of, plan_for, queues


@pytest.mark.parametrize("distance", [0, 12, 70])
def test_a_pairwise_repeat_comes_back_to_its_reviewer_after_the_distance(distance):
    plan = plan_for(cases_of(60, 3), 4, repeat_share=0.2, repeat_distance=distance)
    assert {seat for seat, _ in plan.repeats} <= {seat for seat, _ in plan.firsts}
    for queue in queues(plan).values():
        repeats = [item for item, is_repeat in queue if is_repeat]
        assert len(repeats) == len(set(repeats)) == 18  # a fifth of 90
        for item in repeats:
            assert queue.index((item, True)) - queue.index((item, False)) - 1 >= distance


def test_a_queue_too_short_for_the_distance_has_no_repeats():
    assert plan_for(cases_of(4, 2), 3, repeat_share=1, repeat_distance=5).repeats == []


def test_answers_to_one_case_are_far_apart_in_a_queue():
    plan = plan_for(cases_of(50, 5), 3, pairwise=False, repeat_share=0)
    for queue in queues(plan).values():
        places = defaultdict(list)
        for place, (item, _) in enumerate(queue):
            places[plan.items[item].case].append(place)
        gaps = [b - a for same_case in places.values() for a, b in pairwise(same_case)]
        assert min(gaps) >= len(queue) / 8  # A plain shuffle would put some side by side.
