import pytest

from adjudication.stats.blinding import blinding_verdict
from adjudication.stats.estimate import Estimate
from tests.adjudication.report.studies import ACCURACY, PREFERENCE, Study
from tests.adjudication.report.test_plan import page_of
from tests.adjudication.stats.oracles import Oracle, close_to


def study_of(oracle):
    study = Study(ACCURACY)
    for row in oracle.rows:
        guess = None if row["value"] == "dont_know" else row["value"]
        study.guess(
            study.item(row["item"], row["truth"]).answer_1, row["rater"], guess, row["truth"]
        )
    return study


def guesses_of(oracle):
    return study_of(oracle).report(guess_options=tuple(oracle.entry["sources"])).guesses


@pytest.mark.parametrize("name", ["crisp", "three_sources", "favourite_guess", "all_dont_know"])
def test_indices_match_the_oracles(shared, name):
    oracle = Oracle(shared, f"blinding_{name}")
    guesses = guesses_of(oracle)
    assert {s.name: s.bang.value for s in guesses.sources} == close_to(oracle["bang"])
    oracle.check("bang_mean", guesses.bang_mean)
    oracle.check("james", guesses.james)
    oracle.check("dont_know_rate", guesses.dont_know_share)


def test_with_one_guess_a_case_the_interval_is_near_the_classical_one(shared):
    oracle = Oracle(shared, "blinding_crisp")
    for source in guesses_of(oracle).sources:
        value, margin = (
            oracle["bang"][source.name],
            1.96 * oracle["bang_se_independent"][source.name],
        )
        assert source.bang.ci == close_to((value - margin, value + margin), 0.015)


def test_all_dont_know_has_no_interval(shared):
    guesses = guesses_of(Oracle(shared, "blinding_all_dont_know"))
    assert (guesses.bang_mean.ci, guesses.james.ci, guesses.verdict) == (None, None, "inconclusive")


@pytest.mark.parametrize(
    ("ci", "verdict"),
    [
        ((-0.1, 0.19), "consistent"),
        ((0.21, 0.5), "in_doubt"),
        ((-0.5, -0.21), "in_doubt"),
        ((0.1, 0.3), "inconclusive"),
        ((-0.3, 0.3), "inconclusive"),
        (None, "inconclusive"),
    ],
)
def test_the_verdict_follows_the_interval(ci, verdict):
    assert blinding_verdict(Estimate(0.0, ci)) == verdict


@pytest.mark.parametrize("cases", [4, 40])
@pytest.mark.parametrize("knows", [True, False])
def test_guesses_that_are_all_right_are_a_warning_though_they_have_no_interval(cases, knows):
    study = Study(ACCURACY)
    for case in range(cases):
        for truth in "AB":
            study.guess(study.item(f"c{case}", truth).answer_1, "r", truth if knows else "A", truth)
    page = page_of(study.report(guess_options=("A", "B")))
    assert ("Do not assume that blinding held" in page) == knows


def test_the_mean_index_needs_guesses_about_every_source():
    study = Study(ACCURACY)
    study.guess(study.item("c", "A").answer_1, "r", "A", "A")
    guesses = study.report(guess_options=("A", "B")).guesses
    assert (guesses.bang_mean.reason, guesses.james.reason) == ("source_missing", "no_variation")
    assert study.report(guess_options=("A",)).guesses.bang_mean.reason == "one_source"
    assert study.report(guess_options=("B", "C")).guesses.left_out == 1


def test_guesses_are_described_by_reviewer_and_by_that_reviewers_ratings():
    study = Study(PREFERENCE, ACCURACY)
    item = study.item("c", "A", "B")
    study.review(item, "r1", preference="answer_2", accuracy=(2, 5))
    study.review(item, "r2", preference="tie", accuracy=(3, 1))
    study.guess(item.answer_1, "r1", "A", "A", "high", "Dashes")
    study.guess(item.answer_2, "r1", None, "B")
    study.guess(item.answer_2, "r2", "A", "B", "low", "Dashes ")
    guesses = study.report(guess_options=("A", "B")).guesses
    assert [source.guessed_as for source in guesses.sources] == [(1, 0, 0), (1, 0, 1)]
    counts = [
        (c.label, c.right, c.wrong, c.dont_know) for c in guesses.by_reviewer + guesses.by_cue
    ]
    assert counts == [("r1", 1, 0, 1), ("r2", 0, 1, 0), ("Dashes", 1, 1, 0)]
    votes, scores = ({row.guess: row.mean.value for row in q.guesses} for q in guesses.ratings)
    assert (votes, scores) == ({"A": 0.25, None: 1}, {"A": 1.5, None: 5})
    assert study.report(state="locked", guess_options=("A", "B")).guesses is None


def test_removed_words_are_summed_for_each_system():
    study = Study(ACCURACY)
    for case, system in [("c1", "Aster"), ("c2", "Aster"), ("c1", "Elm")]:
        study.item(case, system)
    removed = [(row.system, row.answers, row.words_removed) for row in study.report().words_removed]
    assert removed == [("Aster", 2, 10), ("Elm", 1, 3)]
