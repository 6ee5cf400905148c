import gc

import numpy as np
import pytest

from adjudication.stats import bootstrap
from adjudication.stats.bootstrap import percentile_estimate
from adjudication.stats.economy import collector_paused


def test_a_draw_is_the_seeds_whether_it_is_new_kept_dropped_or_too_large_to_keep(monkeypatch):
    monkeypatch.setattr(bootstrap, "_kept", {})
    monkeypatch.setattr(bootstrap, "_MOST_BYTES_KEPT", 200 * 30)
    for cases, seed in [(12, 1), (12, 1), (12, 2), (20, 1), (12, 1), (40, 1)]:
        chosen = np.random.default_rng(seed).integers(cases, size=(200, cases))
        expected = [np.bincount(row, minlength=cases) for row in chosen]
        assert (np.vstack(list(bootstrap.draws(200, cases, seed))) == expected).all()
        assert sum(lot.nbytes for kept in bootstrap._kept.values() for lot in kept) <= 200 * 30


@pytest.mark.parametrize("size", [2, 41, 1903, 2000])
def test_the_interval_is_numpys_percentiles(size):
    replicates = np.random.default_rng(size).normal(size=size)
    expected = np.percentile(replicates, [2.5, 97.5])
    assert percentile_estimate(0, replicates, 50).ci == pytest.approx(expected, abs=1e-12)


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(ZeroDivisionError), collector_paused(), collector_paused():
        _ = 1 / 0
    assert gc.isenabled()
