from dataclasses import replace

import pytest

from tests.adjudication.report.studies import ACCURACY, HARM, OMISSION, PREFERENCE, Study, question
from tests.adjudication.stats.oracles import Oracle, close_to

TWO_BY_TWO = [
    f"paradox_{name}"
    for name in ("balanced", "skewed", "like_margins", "unlike_margins", "gwet_2008")
]
ORDERED = [
    "krippendorff_2011",
    "shrout_fleiss_1979",
    "weighted_ms_winnipeg",
    "unused_scale_points",
    "workflow_sparse",
    "edge_all_one_value",
    "edge_variation_only_unpaired",
    "edge_one_rater",
    "edge_no_overlap",
    "edge_perfect",
    "edge_one_disagreement",
    "edge_opposite",
]


def reported(oracle, type):
    study = Study(question("q", "Q", type, {point: str(point) for point in oracle.entry["scale"]}))
    for row in oracle.rows:
        item = study.item(row["item"], "S", group=row.get("case"))
        study.review(item, row["rater"], row.get("kind", "first"), q=int(row["value"]))
    return study.report(state="open", systems_shown="none").question("q")


@pytest.mark.parametrize("name", [*ORDERED, *TWO_BY_TWO, "fleiss_1971"])
def test_nominal_agreement_matches_the_oracles(shared, name):
    oracle = Oracle(shared, name)
    agreement = reported(oracle, "choice").agreement
    oracle.check("alpha_nominal", agreement.alpha)
    oracle.check("percent_agreement", agreement.percent_agreement)
    oracle.check("ac1", agreement.ac1)
    for count in ("items", "pairable_items", "pairable_ratings"):
        assert getattr(agreement, count) == oracle[count]


@pytest.mark.parametrize("name", ORDERED)
def test_a_scale_gets_ordinal_alpha(shared, name):
    oracle = Oracle(shared, name)
    oracle.check("alpha_ordinal", reported(oracle, "scale").agreement.alpha)


@pytest.mark.parametrize("name", TWO_BY_TWO)
def test_specific_agreement_matches_the_oracles(shared, name):
    oracle = Oracle(shared, name)
    categories = reported(oracle, "choice").agreement.categories
    found = {category.label: category.specific_agreement.value for category in categories}
    assert found == close_to(oracle["specific_agreement"])


def test_ac1_counts_the_scale_points_that_nobody_used(shared):
    oracle = Oracle(shared, "unused_scale_points")
    ac1 = reported(oracle, "scale").agreement.ac1
    assert ac1.value != close_to(oracle["WRONG_ac1_on_observed_points"])


def test_repeats_and_third_opinions_stay_out_of_agreement(shared):
    oracle = Oracle(shared, "workflow_sparse")
    result = reported(oracle, "scale")
    agreement, repeats = result.agreement, result.self_consistency
    assert agreement.alpha.value != close_to(oracle["WRONG_alpha_ordinal_with_repeats"])
    assert agreement.alpha.value != close_to(oracle["WRONG_alpha_ordinal_with_adjudicator"])
    assert agreement.alpha.ci == close_to(tuple(oracle["alpha_ordinal_ci95"]), 0.02)
    assert agreement.items_with_disagreement == oracle["items_with_disagreement"]
    assert agreement.cases == oracle["cases"]
    assert repeats.pairable_items == oracle["intra_pairs"]
    oracle.check("intra_alpha_ordinal", repeats.alpha)
    oracle.check("intra_percent_agreement", repeats.percent_agreement)


def test_perfect_agreement_has_no_interval():
    study = Study(ACCURACY)
    for case in range(40):
        study.rate(study.item(f"c{case}", "S"), "accuracy", *[1 + case % 5] * 2)
    agreement = study.report().question("accuracy").agreement
    assert (agreement.alpha.value, agreement.alpha.ci_reason) == (1, "zero_width")
    assert (agreement.alpha_label, agreement.few_cases) == ("reliable", False)


def test_related_cases_are_resampled_as_one():
    study = Study(ACCURACY)
    for case in range(40):
        item = study.item(f"c{case}", "S", group=f"patient {case % 8}")
        study.rate(item, "accuracy", 1 + case % 5, 1 + case % 3)
    agreement = study.report().question("accuracy").agreement
    assert (agreement.cases, agreement.alpha.ci_reason) == (8, "few_cases")
    assert agreement.few_cases


@pytest.mark.parametrize(("flagged", "rare"), [(19, True), (20, False)])
def test_a_rare_flag_is_pointed_out(flagged, rare):
    study = Study(OMISSION)
    for case in range(100):
        study.rate(study.item(f"c{case}", "S"), "omission", "no", "yes" if case < flagged else "no")
    agreement = study.report().question("omission").agreement
    assert (agreement.rare_flag, agreement.dominated) == (rare, True)


def test_harm_also_gets_agreement_on_whether_it_is_severe():
    study = Study(HARM)
    for case, values in enumerate([(0, 2), (3, 4), (2, 3), (0, 0)]):
        study.rate(study.item(f"c{case}", "S"), "harm", *values)
    result = study.report().question("harm")
    assert result.agreement.percent_agreement.value == 1 / 4
    assert result.severe_agreement.percent_agreement.value == 3 / 4
    assert result.severe_agreement.categories[1].specific_agreement.value == close_to(2 / 3)


def test_blank_responses_are_counted_and_never_scored():
    study = Study(PREFERENCE, ACCURACY)
    item = study.item("c", "A", "B")
    study.review(item, "r1", preference="tie", accuracy=(4, 2))
    study.review(item, "r2", preference="tie", accuracy=4)
    study.review(item, "r1", "repeat")
    report = study.report()
    accuracy = report.question("accuracy")
    assert (accuracy.blanks, report.question("preference").blanks) == (1, 0)
    assert (accuracy.agreement.pairable_items, accuracy.agreement.unpaired_items) == (1, 1)
    assert accuracy.results.system("B").score.value == 2


def two_system_study():
    """Both reviewers prefer A in three cases and B in one, and differ on a fifth."""
    study = Study(PREFERENCE)
    for case, chosen in enumerate(["AA", "AA", "AA", "BB", "AB"]):
        order = "AB" if case % 2 else "BA"
        votes = [f"answer_{order.index(system) + 1}" for system in chosen]
        study.rate(study.item(f"c{case}", *order), "preference", *votes)
    return study


@pytest.mark.parametrize(
    ("state", "shown"), [("open", "none"), ("locked", "codes"), ("unblinded", "names")]
)
def test_votes_are_mirrored_in_every_state(state, shown):
    question = two_system_study().report(state=state, systems_shown=shown).question("preference")
    agreement, decoded = question.agreement, question.alpha_beyond_lead
    assert [category.ratings for category in agreement.categories] == [10, 0, 0]
    assert (agreement.pairable_items, agreement.dominated) == (5, False)
    assert agreement.alpha.value == close_to(1 - 19 * 4 / (2 * 10 * 10))
    assert (
        decoded is None if shown == "none" else decoded.value == close_to(1 - 9 * 2 / (2 * 7 * 3))
    )


def test_agreement_on_59_of_60_has_an_exact_interval():
    study = Study(PREFERENCE)
    for case in range(60):
        votes = "answer_1", "answer_1" if case else "tie"
        study.rate(study.item(f"c{case}", "A", "B"), "preference", *votes)
    agreement = study.report().question("preference").agreement
    assert agreement.percent_agreement.ci == close_to((0.9106, 0.9996), 1e-4)
    assert (agreement.tie_share.count, agreement.tie_share.total) == (1, 120)


def test_dispute_rates_are_shares_of_the_items_with_all_first_reviews():
    study = Study(replace(ACCURACY, name="q"))
    states = ["settled", "settled", "settled", "disputed", "waiting"]
    items = [study.item(f"c{case}", "S", state=state) for case, state in enumerate(states)]
    for item in items[:4]:
        study.rate(item, "q", 4, 4)
    study.dispute(items[0], harm=True)
    study.dispute(items[3])
    study.review(items[0], "third", "adjudication", q=3)
    study.verdict(items[0], "q", 3, "adjudication")
    study.verdict(items[1], "q", 4, "agreement")
    study.verdict(items[2], "q", 4, "agreement")
    report = study.report()
    shares = {
        name: share
        for name, share in vars(report.disputes).items()
        if name not in ("unjudged", "lost")
    }
    rates = {name: (share.count, share.total) for name, share in shares.items()}
    assert rates == {
        "disagreement": (2, 4),
        "harm": (1, 4),
        "disputed": (2, 4),
        "adjudicated": (1, 4),
    }
    verdicts = report.question("q").verdicts
    assert (verdicts["agreement"], verdicts["adjudication"], verdicts["split"]) == (2, 1, 0)
