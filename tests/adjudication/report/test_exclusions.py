import pytest

from tests.adjudication.report.studies import ACCURACY, HARM, Study, simulate
from tests.adjudication.report.test_whole_report import Page, check_sound


def test_both_columns_equal_reports_made_without_any_exclusion():
    study = simulate({"A": 1, "B": 0, "C": 0}, 15)
    facts = {"guess_options": ("A", "B", "C")}
    everyone = study.report(**facts)
    theirs = {row.review for row in study.reviews if row.reviewer == "Reviewer 3"}
    study.reviewer("Reviewer 3", excluded_because="Did not read")
    report = study.report(**facts)
    check_sound(report)
    assert f"Reviewer 3, with {len(theirs)} reviews" in Page(report).text
    assert "work unfinished" not in Page(report).text
    for row in report.exclusions.questions:
        known = everyone.question(row.question.name)
        assert row.agreement_with == known.agreement
        assert row.results_with == known.results

    del study.reviewers["Reviewer 3"]
    study.reviews = [row for row in study.reviews if row.review not in theirs]
    study.ratings = [row for row in study.ratings if row.review not in theirs]
    study.guesses = [row for row in study.guesses if row.reviewer != "Reviewer 3"]
    never_there = study.report(**facts)
    assert [q.agreement for q in report.questions] == [q.agreement for q in never_there.questions]
    assert report.question("preference").results == never_there.question("preference").results
    assert report.guesses == never_there.guesses != everyone.guesses


@pytest.mark.parametrize(("excluded", "score"), [("r0", 4), ("third", 2.5)])
def test_a_verdict_that_rested_on_them_is_dropped(excluded, score):
    study = Study(ACCURACY)
    item = study.item("c", "A")
    study.rate(item, "accuracy", 1, 4)
    study.review(item, "third", "adjudication", accuracy=1)
    study.verdict(item, "accuracy", 1, "majority")
    study.reviewer(excluded, excluded_because="Did not read")
    [(without, with_them)] = study.report().exclusions.questions[0].systems
    assert (without.score.value, with_them.score.value) == (score, 1)


@pytest.mark.parametrize(
    ("first", "third", "final", "excluded", "severe"),
    [
        ((0, 4), 0, 0, "r0", (1, 0)),
        ((0, 4), 0, 0, "third", (1, 0)),
        ((4, 0), 4, 4, "r0", (1, 1)),
        ((4, 0), 0, 3, "r0", (1, 1)),
        ((4, 0), 0, 0, "r0", (0, 0)),
        ((0, 1), 4, 4, "third", (0, 1)),
    ],
)
def test_only_their_own_severe_flags_go_with_them(first, third, final, excluded, severe):
    study = Study(HARM)
    item = study.item("c", "A")
    study.rate(item, "harm", *first)
    study.review(item, "third", "adjudication", harm=third)
    study.verdict(item, "harm", final, "adjudication")
    study.reviewer(excluded, excluded_because="Did not read")
    report = study.report()
    [both] = report.exclusions.questions[0].systems
    assert tuple(system.severe_share.count for system in both) == severe
    assert ("more cases count as severe" in Page(report).text) == (severe == (0, 1))


def test_disputes_that_rested_on_them_leave_the_rates():
    study = Study(HARM)
    for case, ratings in enumerate(
        [{"out": 4, "a": 0}, {"out": 0, "a": 4}, {"out": 1, "a": 0, "b": 1}, {"a": 0, "b": 1}]
    ):
        item = study.item(f"c{case}", "A")
        for reviewer, value in ratings.items():
            study.review(item, reviewer, harm=value)
        study.dispute(item, harm=4 in ratings.values())
    study.review(study.item("alone", "A"), "out", harm=0)
    study.reviewer("out", excluded_because="Did not read")
    rates = study.report().disputes
    counts = [(rate.count, rate.total) for rate in (rates.disagreement, rates.harm, rates.disputed)]
    assert counts == [(1, 1), (1, 4), (1, 1)]


def test_an_excluded_third_expert_cannot_make_an_item_unanswerable():
    study = Study(ACCURACY)
    item = study.item("c", "A", state="unanswerable")
    study.rate(item, "accuracy", 1, 4)
    study.review(item, "third", "adjudication", accuracy=1)
    study.reviewer("third", excluded_because="Did not read")
    assert study.report().question("accuracy").results.system("A").score.value == 2.5
