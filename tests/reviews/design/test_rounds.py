"""Rounds in which two thirds of the answers have not changed."""

import numpy as np
import pytest

from benchmarks.rounds import accepted, panel, worse_by_the_margin
from reviews.design.scores import with_unchanged


@pytest.mark.parametrize("kindness", [-0.7, 0, 0.7])
@pytest.mark.parametrize(("share", "cases"), [(1, 150), (0.45, 300)])
def test_a_version_that_is_worse_by_the_margin_is_seldom_accepted(kindness, share, cases):
    assert accepted(worse_by_the_margin(kindness, share), cases, rounds=4000) <= 0.035


def test_an_equal_version_is_mostly_accepted():
    assert accepted(panel(0), 120, rounds=4000) > 0.8


def test_lost_ratings_do_not_dilute_a_loss():
    """Half of the changed cases have no rating, so half of the unchanged ones are left out."""
    nothing = [np.nan, np.nan]
    table = np.array([nothing, [1, 4], nothing, nothing, nothing, nothing, [1, 4]], float)
    changed, unchanged = np.array([1, 1, 0, 0, 0, 0, 1]), np.array([0, 0, 1, 1, 1, 1, 2])
    gaps = -np.diff(with_unchanged(table, changed, unchanged))[:, 0]
    np.testing.assert_equal(gaps, [np.nan, -3, np.nan, 0, np.nan, 0, -1])
