from dataclasses import replace

import pytest

from reviews.design.sizing import Wishes, floor_cases, size_study

SCALE = Wishes("best", 2, 2000, False, False, span=4, sd=0.85, difference=0.25, minutes=3)
VOTES = Wishes("best", 5, 200, True, True, span=1, sd=0.85, difference=0.3, minutes=3)


def test_two_systems_need_a_little_more_than_a_fixed_study():
    """A fixed study takes (2.80 * 0.85 / 0.25)² = 91 cases."""
    design, forecast = size_study(SCALE)
    assert 88 <= design.cases <= 110
    assert forecast.difference == pytest.approx(0.25, rel=0.06)
    assert forecast.most_reviews == 2 * design.cases + 50
    assert forecast.expected_reviews < 0.85 * forecast.most_reviews
    assert forecast.reviews_in_full == 8000


def test_half_the_difference_takes_four_times_the_cases():
    cases = [size_study(replace(SCALE, difference=size))[0].cases for size in (0.2, 0.1)]
    assert cases[1] / cases[0] == pytest.approx(4, rel=0.15)


def test_the_hours_are_a_limit_and_more_of_them_find_a_smaller_difference():
    forecasts = [size_study(replace(VOTES, hours=hours))[1] for hours in (15, 40, 90)]
    for hours, forecast in zip((15, 40, 90), forecasts, strict=True):
        assert 0.9 * hours < forecast.hours(forecast.most_reviews) <= hours
    assert sorted(forecasts, key=lambda forecast: -forecast.difference) == forecasts


def test_fewer_cases_get_more_matchings_up_to_all_pairs():
    sized = [size_study(replace(VOTES, cases_on_hand=cases)) for cases in (1000, 200, 40)]
    assert [design.matchings for design, _ in sized] == [1, 2, 5]
    assert [forecast.power > 0.75 for _, forecast in sized] == [True, True, False]


def test_a_floor_of_five_percent_takes_124_cases_even_beyond_the_last_look():
    assert (floor_cases(0.05, 1000), floor_cases(0.05, 100)) == (124, 100)
    design, forecast = size_study(replace(SCALE, tolerance=0.05, max_cases=60))
    assert design.steps == (30, 36, 48, 60, 124)
    assert forecast.expected_reviews == forecast.most_reviews == 124 * 2 * 2


def test_with_a_floor_no_system_sits_a_case_out():
    easy = replace(VOTES, difference=0.8)
    assert [size_study(replace(easy, tolerance=t))[0].matchings for t in (None, 0.05)] == [1, 2]


def test_a_rounds_watched_cases_are_counted_once():
    again = replace(SCALE, aim="non-inferior", cases_on_hand=100, changed=0.3, watched=25)
    _, within_the_floor = size_study(replace(again, tolerance=0.05))
    assert within_the_floor.expected_reviews == within_the_floor.reviews_in_full == 100 * 2 * 2
    _, none_changed = size_study(replace(again, changed=0))
    assert none_changed.most_reviews == 25 * 2 * 2
