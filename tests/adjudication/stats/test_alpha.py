import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from adjudication.stats import alpha as alpha_module
from adjudication.stats.agreement import alpha_label
from adjudication.stats.alpha import alpha, alpha_from_coincidences, coincidences
from tests.adjudication.stats.oracles import Oracle, close_to, fixed_multiplicities


def count_table(rows):
    items = sorted({row["item"] for row in rows})
    counts = np.zeros((len(items), 5))
    for row in rows:
        counts[items.index(row["item"]), int(row["value"]) - 1] += 1
    return counts


@given(
    arrays(np.int64, st.tuples(st.integers(1, 12), st.integers(1, 6)), elements=st.integers(0, 3)),
    st.sampled_from(["nominal", "ordinal"]),
)
def test_the_bootstraps_alpha_equals_the_librarys(counts, level):
    counts = counts.astype(float)
    reported = alpha(counts, level)
    ours = alpha_from_coincidences(coincidences(counts), level)
    if reported.value is None:
        assert np.isnan(ours)
    else:
        assert ours == close_to(reported.value, 1e-9)


def test_a_replicate_weighs_whole_cases_and_recomputes_ordinal_distances(shared):
    oracle = Oracle(shared, "workflow_sparse")
    first = [row for row in oracle.rows if row["kind"] == "first"]
    per_case = [
        coincidences(count_table([row for row in first if row["case"] == case]))
        for case in sorted({row["case"] for row in first})
    ]
    replicate = np.tensordot(fixed_multiplicities(len(per_case)), per_case, axes=1)
    expected = oracle["replicate_alpha_ordinal"]
    assert alpha_from_coincidences(replicate, "ordinal") == close_to(expected)


def test_a_table_too_large_for_the_library_gives_the_same_alpha(shared, monkeypatch):
    oracle = Oracle(shared, "krippendorff_2011")
    monkeypatch.setattr(alpha_module, "_LIBRARY_CELL_LIMIT", 0)
    monkeypatch.setattr(alpha_module, "krippendorff", None)
    oracle.check("alpha_ordinal", alpha(count_table(oracle.rows), "ordinal"))


def test_labels_change_at_their_cut_offs():
    labels = [alpha_label(value) for value in (0.8, 0.7999, 0.667, 0.6669, -0.2)]
    assert labels == ["reliable", "tentative", "tentative", "low", "low"]
