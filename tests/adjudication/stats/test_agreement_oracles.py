"""Every expected value of every reference set for agreement and blinding."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import f as f_distribution

from adjudication.report.agreement.file_agreement import describe_file_question
from adjudication.report.agreement.file_values import Declared
from adjudication.report.agreement.raters import other_coefficients
from adjudication.stats.agreement import measure_agreement
from adjudication.stats.blinding import measure_blinding
from adjudication.stats.cohen import measure_kappas
from adjudication.stats.estimate import Estimate
from adjudication.stats.icc import anova_sums, mean_squares, measure_icc
from adjudication.stats.patterns import Patterns
from adjudication.stats.ratings import Ratings, Scale, places
from cases.importing.ratings import RatingColumns, read_ratings
from tests.adjudication.report.studies import ACCURACY, Study
from tests.adjudication.stats.oracles import Oracle, close_to, expectations, fixed_multiplicities

FIVE = Scale(tuple("12345"), "ordinal", (1, 2, 3, 4, 5))


def oracles(shared, kind):
    sets = expectations(shared)["datasets"]
    found = {name: Oracle(shared, name) for name in sets if sets[name]["kind"] == kind}
    assert found
    return found


def first_ratings(oracle, multiplicities=None):
    """Given multiplicities, each case is really copied that many times."""
    rows = [row for row in oracle.rows if row.get("kind", "first") == "first"]
    cases = places(sorted(row.get("case", row["item"]) for row in rows))
    items, raters = (places(sorted(row[name] for row in rows)) for name in ("item", "rater"))
    return Ratings.of(
        (
            case + copy * len(cases),
            items[row["item"]] + copy * len(items),
            raters[row["rater"]],
            oracle.entry["scale"].index(int(row["value"])),
        )
        for row in rows
        for case in [cases[row.get("case", row["item"])]]
        for copy in range(1 if multiplicities is None else int(multiplicities[case]))
    )


def replicate_of(ratings, scale, multiplicities):
    patterns = Patterns(ratings, scale)
    return patterns.coefficients(multiplicities[None] @ patterns.by_case)[0]


def other_iccs(ratings, scale):
    """Annotate reports none of these, but they test its three mean squares."""
    [r], [c], [e] = mean_squares(anova_sums(ratings, scale).sum(axis=0, keepdims=True))
    n, k = ratings.items, len(set(ratings.rater))
    w = (c + (n - 1) * e) / n

    def limits(ratio, df):
        ends = ratio / f_distribution.ppf([0.975, 0.025], n - 1, df)
        return list((ends - 1) / (ends + k - 1))

    icc = measure_icc(ratings, scale, None).value
    a, b = k * icc * c / e, n * (1 + (k - 1) * icc) - k * icc
    df = (k - 1) * (n - 1) * (a + b) ** 2 / ((n - 1) * a**2 + b**2)
    f = f_distribution.ppf([0.975, 0.025], n - 1, df)
    return {
        "icc_1_1": (r - w) / (r + (k - 1) * w),
        "icc_3_1": (r - e) / (r + (k - 1) * e),
        "icc_1_k": (r - w) / r,
        "icc_2_k": (r - e) / (r + (c - e) / n),
        "icc_3_k": (r - e) / r,
        "icc_1_1_ci95": limits(r / w, n * (k - 1)),
        "icc_3_1_ci95": limits(r / e, (n - 1) * (k - 1)),
        "icc_2_1_ci95": list(n * (r - f * e) / (f * (k * c + (k * n - k - n) * e) + n * r)),
    }


def agreement_figures(shared, oracle):
    """Through the file reader, as the command takes them."""
    points = oracle.entry["scale"]
    labels = tuple(map(str, points))
    [question] = read_ratings(shared / "oracles" / oracle.entry["file"], RatingColumns()).questions
    ratings, scale = first_ratings(oracle), Scale(labels, "ordinal", tuple(points))
    at = cache(lambda level: describe_file_question(question, Declared(level, labels)))
    main = at("ordinal" if oracle.entry["ordered"] else "nominal")
    found, again = main.agreement, main.self_consistency
    counts = ("items", "pairable_items", "pairable_ratings", "cases", "items_with_disagreement")
    figures = {name: getattr(found, name) for name in (*counts, "percent_agreement")}
    figures |= {
        row.key: row.estimate for row in other_coefficients(main.agreement, main.among_raters)
    }
    figures |= {
        f"alpha_{level}": at(level).agreement.alpha
        for level in ("nominal", "ordinal", "interval", "ratio")
        if f"alpha_{level}" in oracle.expected
    }
    if "icc_1_1" in oracle.expected:
        figures |= other_iccs(ratings, scale)
    if "replicate_alpha_ordinal" in oracle.expected:
        replicate = replicate_of(ratings, scale, fixed_multiplicities(ratings.cases))
        figures["replicate_alpha_ordinal"] = replicate[0]
    return figures | {
        "specific_agreement": {c.label: c.specific_agreement.value for c in found.categories},
        "intra_pairs": again.pairable_items,
        "intra_percent_agreement": again.percent_agreement,
        "intra_alpha_ordinal": again.alpha,
        "alpha_ordinal_ci95": found.alpha.ci,
    }


def check_all(name, oracle, figures):
    plain = [x.value if isinstance(x, Estimate) else x for x in figures.values()]
    for key, expected in oracle.expected.items():
        if key.startswith("WRONG_"):
            assert close_to(oracle[key]) not in [x for x in plain if isinstance(x, float)], key
            continue
        assert key in figures, f"{name}: nothing is known to give {key}"
        if isinstance(figures[key], Estimate):
            oracle.check(key, figures[key])
        else:
            assert figures[key] == close_to(oracle[key], expected.get("tolerance", 1e-6)), key


def test_every_agreement_value(shared):
    for name, oracle in oracles(shared, "agreement").items():
        check_all(name, oracle, agreement_figures(shared, oracle))


def test_every_blinding_value(shared):
    for name, oracle in oracles(shared, "blinding").items():
        sources = oracle.entry["sources"]
        tables = np.zeros((len(oracle.rows), len(sources), len(sources) + 1))
        study = Study(ACCURACY)
        for number, row in enumerate(oracle.rows):
            guess = [*sources, "dont_know"].index(row["value"])
            tables[number, sources.index(row["truth"]), guess] = 1
            answer = study.item(row["item"], row["truth"]).answer_1
            study.guess(answer, row["rater"], [*sources, None][guess], row["truth"])
        found, table = measure_blinding(tables, 1), tables.sum(axis=0)
        bang = np.array([index.value for index in found.bang])
        # Annotate resamples instead; Bang's own standard error follows from its index.
        errors = np.sqrt((1 - table[:, -1] / table.sum(axis=1) - bang**2) / table.sum(axis=1))
        figures = {
            "dont_know_rate": study.report(guess_options=tuple(sources)).guesses.dont_know_share,
            "bang": dict(zip(sources, bang, strict=True)),
            "bang_se_independent": dict(zip(sources, errors, strict=True)),
            "bang_mean": found.bang_mean,
            "james": found.james,
        }
        check_all(name, oracle, figures)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_a_replicate_equals_the_cases_copied_out(shared, level):
    """The reported alpha is the library's, so this also holds our own formula to it."""
    oracle = Oracle(shared, "workflow_sparse")
    ratings, scale = first_ratings(oracle), Scale(FIVE.labels, level, (0, 1, 2, 5, 9))
    times = fixed_multiplicities(ratings.cases)
    copied = measure_agreement(first_ratings(oracle, times), scale, None)
    names = "alpha", "ac1", "ac2_linear", "ac2_quadratic", "fleiss_kappa"
    expected = [getattr(copied, name).value for name in names]
    assert list(replicate_of(ratings, scale, times)) == close_to(expected)


def test_kappas_interval_is_close_to_the_large_sample_one(shared):
    oracle = Oracle(shared, "weighted_ms_winnipeg")
    ratings, kappa = first_ratings(oracle), oracle["cohen_kappa"]
    a, b = (ratings.code[side] for side in ratings.pairs)
    first, second = np.bincount(a) / len(a), np.bincount(b) / len(b)
    # Fleiss, Cohen and Everitt's standard error.
    terms = (a == b) - (second[a] + first[b]) * (1 - kappa)
    error = terms.std() / (1 - first @ second) / np.sqrt(len(a))
    found = measure_kappas(ratings, Scale(tuple("1234"), "ordinal"), 1).plain
    assert found.ci == close_to([kappa - 1.96 * error, kappa + 1.96 * error], 0.015)


def test_no_variation_leaves_kappa_and_the_icc_undefined():
    same = Ratings.of((item, item, rater, 4) for item in range(12) for rater in range(2))
    kappas = measure_kappas(same, FIVE, 1)
    for figure in (kappas.plain, kappas.linear, kappas.quadratic, measure_icc(same, FIVE, 1)):
        assert (figure.value, figure.reason) == (None, "no_variation")


def test_perfect_agreement_has_no_interval():
    perfect = Ratings.of((item, item, rater, item % 5) for item in range(20) for rater in range(2))
    alpha = measure_agreement(perfect, FIVE, 1).alpha
    for figure in (alpha, measure_kappas(perfect, FIVE, 1).linear, measure_icc(perfect, FIVE, 1)):
        assert (figure.value, figure.ci, figure.ci_reason) == (close_to(1), None, "zero_width")
