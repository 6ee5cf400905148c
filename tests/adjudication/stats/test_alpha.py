import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.overall import describe_agreement
from adjudication.report.agreement.raters import describe_raters
from adjudication.stats import ratings as ratings_module
from adjudication.stats.agreement import alpha_label, measure_agreement
from adjudication.stats.alpha import alpha
from adjudication.stats.cohen import measure_kappas
from adjudication.stats.patterns import Patterns
from adjudication.stats.ratings import Ratings, Scale
from tests.adjudication.stats.oracles import close_to

FLAG = Scale(("no", "yes"), flag=True)


def rated(table):
    """From items × raters, each item a case."""
    return Ratings.of((item, item, rater, v) for (item, rater), v in np.ndenumerate(table))


@given(
    arrays(np.int64, st.tuples(st.integers(1, 12), st.integers(1, 6)), elements=st.integers(0, 3)),
    st.sampled_from(["nominal", "ordinal", "interval", "ratio"]),
)
def test_the_bootstraps_alpha_equals_the_librarys(counts, level):
    counts[0, 0] += 1
    points = np.arange(counts.shape[1]) ** 2.0
    rows = ((i, i, 0, code) for (i, code), n in np.ndenumerate(counts) for _ in range(n))
    patterns = Patterns(Ratings.of(rows), Scale((*map(str, points),), level, (*points,)))
    ours = patterns.coefficients(patterns.by_case.sum(axis=0)[None])[0, 0]
    reported = alpha(counts.astype(float), level, points)
    if reported.value is None:
        assert np.isnan(ours)
    else:
        assert ours == close_to(reported.value, 1e-9)


def test_sparse_tables_give_the_figures_of_dense_ones(monkeypatch):
    ratings = rated(np.random.default_rng(1).integers(4, size=(200, 2)))
    scale = Scale(tuple("1234"), "ordinal")

    def ends():
        *found, specific, _mean_difference = vars(measure_agreement(ratings, scale, 1)).values()
        kappas = vars(measure_kappas(ratings, scale, 1)).values()
        return [end for one in (*found, *specific, *kappas) for end in (one.value, *one.ci)]

    dense = ends()
    monkeypatch.setattr(ratings_module, "_MOST_DENSE_CELLS", 0)
    assert ends() == close_to(dense)


@pytest.mark.parametrize(
    ("items", "raters", "values"), [(10, 2000, 5), (10, 400, 3000), (10, 2000, 0)]
)
def test_no_table_holds_every_pair_of_ratings_or_of_values(items, raters, values):
    ratings = rated(np.random.default_rng(1).integers(values or 10**6, size=(items, raters)))
    scale = Scale((*map(str, range(values)),), "ordinal" if values else "interval")
    tracemalloc.start()
    describe_agreement(ratings, scale, 1)
    describe_raters(ratings, [*map(str, range(raters))], scale, True, 1, Allowance(10**5))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * min(items * 2000**2 / 2, 3000**2)


def test_a_flag_that_was_never_raised_twice_may_yet_be_agreed_on():
    table = np.zeros((200, 2))
    table[:4, 0] = 1
    for found in (
        measure_agreement(rated(table), FLAG, 1).alpha,
        measure_kappas(rated(table), FLAG, 1).plain,
    ):
        assert found.ci[0] <= found.value < 1e-9
        assert found.ci[1] > 0.4  # A plain bootstrap never gets above zero.


def test_labels_change_at_their_cut_offs():
    labels = [alpha_label(value) for value in (0.8, 0.7999, 0.667, 0.6669, -0.2)]
    assert labels == ["reliable", "tentative", "tentative", "low", "low"]
