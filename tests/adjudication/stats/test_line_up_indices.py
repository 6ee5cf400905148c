"""Blinding where a guess offers only some of the sources. The values are worked by hand."""

from itertools import combinations

import numpy as np
import pytest

from adjudication.stats.blinding import Offered, measure_blinding


def measured(guesses, sources):
    tables = np.zeros((len(guesses), sources, sources + 1))
    for case, (truth, guess, _) in enumerate(guesses):
        tables[case, truth, sources if guess is None else guess] = 1
    return measure_blinding(tables, 1, [Offered(n, *each) for n, each in enumerate(guesses)])


def test_chance_is_one_over_the_line_up_s_size():
    every = [(t, g, up) for up in combinations(range(5), 3) for t in up for g in up]
    indices = measured(every, 5)
    assert [b.value for b in indices.bang] == pytest.approx([0] * 5)
    assert indices.james.value == pytest.approx(0.5)


def test_a_favourite_that_joined_late_does_not_raise_the_mean():
    early = [(t, g, (0, 1)) for t in (0, 1) for g in (0, 1)] * 20
    indices = measured(early + [(t, 2, (0, 1, 2)) for t in range(3)] * 3, 3)
    rare = 3.5 / (3.5 + 43.5)  # The late one met each of them 3 times, and they met 43 times.
    assert [b.value for b in indices.bang] == pytest.approx([-rare, -rare, 1])
    assert indices.bang_mean.value == pytest.approx(0)


def test_one_meeting_with_a_late_rival_does_not_outweigh_many_right_guesses():
    early = [(t, t, (0, 1)) for t in (0, 1)] * 13
    indices = measured([*early, (0, 2, (0, 2)), (2, None, (0, 2))], 3)
    assert indices.bang[0].value == pytest.approx((13.5 - 1.5) / (13.5 + 1.5))


def test_six_right_two_wrong_and_two_unknown_of_ten():
    guesses = [
        (truth, guess, pair)
        for pair in combinations(range(3), 2)
        for truth, rival in (pair, pair[::-1])
        for guess in [truth] * 6 + [rival] * 2 + [None] * 2
    ]
    indices = measured(guesses, 3)
    assert indices.bang_mean.value == pytest.approx(0.4)
    assert indices.james.value == pytest.approx((1 + 0.2 - 0.8 * 0.5) / 2)


def test_the_mean_s_interval_is_as_wide_as_student_s_for_three_means():
    """Each source is right in 3 of 6 guesses and unknown in 3, so the residuals are ±0.5."""
    pairs = [(truth, rival) for truth in range(3) for rival in range(3) if truth != rival]
    guesses = [(t, t if (n + (t < r)) % 2 else None, (t, r)) for t, r in pairs for n in range(3)]
    low, high = measured(guesses, 3).bang_mean.ci
    t_of_15, error = 2.131, (18 * 0.25 / 15 / 18) ** 0.5
    assert (high - low) / 2 >= t_of_15 * error
