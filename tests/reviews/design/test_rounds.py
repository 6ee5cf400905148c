"""Rounds in which two thirds of the answers have not changed."""

import numpy as np
import pytest

from reviews.design.deciding import has_met_its_aim
from reviews.design.scores import with_unchanged
from reviews.design.simulation import Source, simulate
from reviews.design.terms import Design

MARGIN, CHANGED, ROUNDS = 0.25, 1 / 3, 4000


def panel(kindness, loss):
    """Ratings from 1 to 5. A changed answer of the new version is `loss` worse, if at all."""

    def qualities(chance, studies, groups):
        case = chance.normal(3.4, 0.6, (studies, groups, 1, 1))
        own = case + chance.normal(0, 0.4, (studies, groups, 1, 2))
        own[..., 0] -= loss(chance, own.shape[:-1])
        return own

    def judged(chance, true):
        seen = true[..., None] + kindness + chance.normal(0, 0.5, (*true.shape, 2))
        return np.clip(np.round(seen), 1, 5)

    return Source(qualities, judged, votes=False)


def worse_by_the_margin(kindness, share):
    """As this panel sees it, over all cases. `share` of the changed answers bear all the loss."""
    low, high = 0, 8
    for _ in range(16):
        size = (low + high) / 2
        source = panel(kindness, lambda chance, shape, s=size: s * (chance.random(shape) < share))
        chance = np.random.default_rng(0)
        means = source.judged(chance, source.qualities(chance, 1, 30_000)).mean(axis=(0, 1, 2, 4))
        low, high = (size, high) if CHANGED * (means[1] - means[0]) < MARGIN else (low, size)
    assert high < 8
    return source


def accepted(source, cases):
    design = Design("non-inferior", 2, cases, margin=MARGIN, span=4, changed=CHANGED)
    return has_met_its_aim(design, simulate(design, source, ROUNDS, seed=7).standing).mean()


@pytest.mark.parametrize("kindness", [-0.7, 0, 0.7])
@pytest.mark.parametrize(("share", "cases"), [(1, 150), (0.45, 300)])
def test_a_version_that_is_worse_by_the_margin_is_seldom_accepted(kindness, share, cases):
    assert accepted(worse_by_the_margin(kindness, share), cases) <= 0.035


def test_an_equal_version_is_mostly_accepted():
    assert accepted(panel(0, lambda chance, shape: 0), 120) > 0.8


def test_lost_ratings_do_not_dilute_a_loss():
    """Half of the changed cases have no rating, so half of the unchanged ones are left out."""
    nothing = [np.nan, np.nan]
    table = np.array([nothing, [1, 4], nothing, nothing, nothing, nothing, [1, 4]], float)
    changed, unchanged = np.array([1, 1, 0, 0, 0, 0, 1]), np.array([0, 0, 1, 1, 1, 1, 2])
    gaps = -np.diff(with_unchanged(table, changed, unchanged))[:, 0]
    np.testing.assert_equal(gaps, [np.nan, -3, np.nan, 0, np.nan, 0, -1])
