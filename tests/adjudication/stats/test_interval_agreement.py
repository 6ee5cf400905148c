import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudication.stats.agreement import measure_interval_agreement
from adjudication.stats.ratings import Ratings
from tests.adjudication.stats.oracles import close_to

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": interval alpha is 0.849.
PUBLISHED = [
    *([1, 1, 1], [2, 2, 3, 2], [3, 3, 3, 3], [3, 3, 3, 3], [2, 2, 2, 2], [1, 2, 3, 4]),
    *([4, 4, 4, 4], [1, 1, 2, 1], [2, 2, 2, 2], [5, 5, 5], [1, 1], [3]),
]


@pytest.mark.parametrize(("origin", "unit"), [(0, 1), (1e12, 1), (0, 1e-8), (-40, 1.8)])
def test_the_published_example_at_any_origin_and_in_any_unit(origin, unit):
    cases = [[[origin + unit * number for number in item]] for item in PUBLISHED]
    alpha = measure(cases, 1).alpha
    assert alpha.value == close_to(0.849, 5e-4)
    assert alpha.ci[0] < alpha.value < alpha.ci[1] <= 1


@given(st.lists(st.lists(st.integers(-40, 40), min_size=2, max_size=3), min_size=1, max_size=8))
def test_alpha_equals_the_librarys(quarters):
    items = [[number / 4 for number in item] for item in quarters]
    alpha = measure([items], 1).alpha
    if len({number for item in items for number in item}) == 1:
        assert alpha.reason == "no_variation"
    else:
        by_rater = np.array([[*item, np.nan][:3] for item in items]).T
        assert alpha.value == close_to(
            krippendorff.alpha(by_rater, level_of_measurement="interval")
        )


def test_gaps_are_averaged_within_an_item_and_then_over_items():
    found = measure([[[10, 10, 13], [7]], [[2.5, 3.5]]], 1)
    assert found.mean_difference.value == close_to((2 + 1) / 2)
    assert found.percent_agreement.value == close_to((1 / 3 + 0) / 2)


def test_nothing_rated_twice_gives_a_reason():
    assert measure([[[1.5]]], 1).alpha.reason == "no_pairs"


def measure(cases, seed):
    items = [(case, item) for case, given in enumerate(cases) for item in given]
    rows = [
        (case, place, rater, number)
        for place, (case, item) in enumerate(items)
        for rater, number in enumerate(item)
    ]
    return measure_interval_agreement(Ratings.of(rows), seed)
