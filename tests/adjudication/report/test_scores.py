from dataclasses import replace

import pytest

from tests.adjudication.report.studies import ACCURACY, HARM, OMISSION, PREFERENCE, TONE, Study
from tests.adjudication.stats.oracles import Oracle, close_to


def study_of(oracle, *questions):
    study = Study(*questions)
    for row in oracle.rows:
        values = {question.name: int(row["value"]) for question in questions}
        study.review(study.item(row["case"], row["system"]), row["rater"], **values)
    return study


def test_scores_differences_and_ranks_match_r(shared):
    oracle = Oracle(shared, "scores_paired")
    results = study_of(oracle, ACCURACY).report().question("accuracy").results
    assert {s.name: s.score.value for s in results.systems} == close_to(oracle["mean"])
    assert {s.name: list(s.rank) for s in results.systems} == oracle["rank_interval"]
    assert results.winner is None
    pairs = {f"{pair.first}-{pair.second}": pair for pair in results.comparisons}
    for name, known in oracle["paired"].items():
        pair = pairs[name]
        assert [pair.cases, pair.difference.value, *pair.difference.ci, pair.p, pair.p_holm] == (
            close_to(
                [known["cases"], known["difference"], *known["ci95"], known["p"], known["p_holm"]]
            )
        )


def test_ranks_reverse_where_low_is_good(shared):
    oracle = Oracle(shared, "scores_paired")
    study = study_of(oracle, replace(ACCURACY, favourable="low"))
    results = study.report().question("accuracy").results
    assert results.systems[0].name == "S4"
    assert {s.name: [5 - s.rank[1], 5 - s.rank[0]] for s in results.systems} == (
        oracle["rank_interval"]
    )


def test_holm_covers_the_primary_questions_together_and_others_alone(shared):
    oracle = Oracle(shared, "scores_paired")
    others = replace(ACCURACY, name="clarity"), replace(ACCURACY, name="extra", primary=False)
    report = study_of(oracle, ACCURACY, *others).report()
    smallest = oracle["paired"]["S1-S4"]["p"]
    for name, family in [("accuracy", 12), ("clarity", 12), ("extra", 6)]:
        results = report.question(name).results
        assert results.family_size == family
        assert min(pair.p_holm for pair in results.comparisons) == close_to(family * smallest)


@pytest.mark.parametrize(
    ("method", "value", "score"),
    [("adjudication", 5, 5), ("majority", 1, 1), ("worst", 4, 2.5), ("split", None, 2.5)],
)
def test_only_a_third_experts_verdict_replaces_the_mean(method, value, score):
    study = Study(ACCURACY)
    item = study.item("c", "A")
    study.rate(item, "accuracy", 1, 4)
    study.review(item, "r0", "repeat", accuracy=2)
    study.review(item, "third", "adjudication", accuracy=5)
    study.verdict(item, "accuracy", value, method)
    system = study.report().question("accuracy").results.system("A")
    assert (system.score.value, system.first_ratings_score.value) == (score, 2.5)


def test_answers_weigh_the_same_within_a_case_and_cases_the_same_overall():
    study = Study(PREFERENCE, ACCURACY)
    for other in "BC":
        study.rate(study.item("c1", "A", other), "accuracy", (5, 3), (5, 3))
    study.rate(study.item("c1", "A", "B", run="second"), "accuracy", (1, 3))
    study.rate(study.item("c2", "B", "A"), "accuracy", (3, 2))
    system = study.report().question("accuracy").results.system("A")
    assert (system.score.value, system.cases) == (((5 + 1) / 2 + 2) / 2, 2)


def test_one_yes_or_no_a_case_gets_the_exact_test():
    study = Study(replace(OMISSION, primary=True))
    for case in range(30):
        study.rate(study.item(f"c{case}", "A"), "omission", *["yes" if case < 6 else "no"] * 2)
        study.rate(study.item(f"c{case}", "B"), "omission", "no", "no")
    results = study.report().question("omission").results
    [pair] = results.comparisons
    assert (pair.test, pair.p, results.winner) == ("mcnemar", close_to(2 / 2**6), "B")
    assert results.system("A").score.value == 0.2
    assert results.system("B").score.ci == close_to((0, 1 - 0.025 ** (1 / 30)))


def test_a_single_choice_gives_shares_and_no_ranks():
    study = Study(TONE)
    study.rate(study.item("c1", "A"), "tone", "cold", "calm")
    disputed = study.item("c2", "A")
    study.rate(disputed, "tone", "cold", "calm")
    study.verdict(disputed, "tone", "warm", "adjudication")
    system = study.report().question("tone").results.system("A")
    assert ([share.value for share in system.shares], system.rank) == ([0.25, 0.25, 0.5], None)


@pytest.mark.parametrize(
    ("first", "third", "verdict", "worst", "unresolved"),
    [
        ((0, 4), None, None, 4, 1),
        ((3,), None, None, 3, 1),
        ((0, 4), 1, (1, "adjudication"), 1, 0),
        ((0, 4), 0, (0, "majority"), 0, 0),
        ((0, 4), 4, (4, "majority"), 4, 0),
        ((0, 3), 1, (None, "split"), 3, 1),
        ((0, 1), 3, (None, "split"), 3, 1),
        ((0, 4), None, (2.0, "mean"), 4, 1),
        ((0, 2), None, (2, "worst"), 2, 0),
    ],
)
def test_only_a_third_expert_can_clear_a_flag(first, third, verdict, worst, unresolved):
    study = Study(HARM)
    item = study.item("c", "A")
    study.rate(item, "harm", *first)
    if third is not None:
        study.review(item, "third", "adjudication", harm=third)
    if verdict:
        study.verdict(item, "harm", *verdict)
    system = study.report().question("harm").results.system("A")
    assert system.cases_by_worst_severity == tuple(int(level == worst) for level in range(5))
    assert (system.severe_share.count, system.unresolved_cases) == (int(worst >= 3), unresolved)


def test_harm_counts_each_case_once_at_its_worst():
    study = Study(HARM)
    for run, severity in enumerate([4, 3, 0]):
        study.rate(study.item("c1", "A", run=run), "harm", severity, severity)
    study.rate(study.item("c2", "A"), "harm", 0, 0)
    study.item("c3", "A", state="waiting")
    system = study.report().question("harm").results.system("A")
    assert (system.cases_by_worst_severity, system.severe_share.value) == ((1, 0, 0, 0, 1), 0.5)


def test_no_harm_in_thirty_cases_still_has_an_upper_bound():
    study = Study(replace(HARM, primary=True))
    for case in range(30):
        study.rate(study.item(f"c{case}", "A"), "harm", *[3 if case < 8 else 0] * 2)
        study.rate(study.item(f"c{case}", "B"), "harm", 0, 1)
    results = study.report().question("harm").results
    assert results.system("B").upper_bound == close_to(1 - 0.05 ** (1 / 30))
    assert (results.comparisons[0].p, results.winner) == (close_to(2 / 2**8), "B")
