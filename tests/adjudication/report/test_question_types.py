"""Numbers, "cannot judge", conditions, graded preferences and criteria, on snapshots by hand."""

from dataclasses import replace

import krippendorff
import pytest

from adjudication.snapshot.tables import Condition
from tests.adjudication.stats.oracles import close_to

from .studies import ACCURACY, CRITERIA, DOSE, GRADED, HARM, MARGIN, PREFERENCE, Study, simulate
from .test_wording import page


def test_a_number_is_averaged_by_case_and_shown_with_its_unit():
    study = Study(replace(DOSE, limits=(0, 0.05)))
    study.rate(study.item("c1", "A"), "dose", 0.01, 0.02)
    study.rate(study.item("c2", "A"), "dose", 0.004)
    dose = study.report().question("dose")
    assert dose.results.system("A").score.value == close_to((0.015 + 0.004) / 2)
    assert dose.agreement.level == "interval"
    assert "0.0095" in page(study)
    assert "from 0 to 0.05 mg" in page(study)


def test_cannot_judge_changes_no_figure_and_is_counted():
    study = simulate({"A": 0.5, "B": 0}, cases=15)
    firsts = {review.review for review in study.reviews if review.purpose == "first"}
    chosen = {rating for rating in study.ratings[::4] if rating.review in firsts}
    ratings = study.ratings
    study.reviewer("Reviewer 1", excluded_because="Did not read")
    study.ratings = [rating for rating in ratings if rating not in chosen]
    absent = study.report(guess_options=("A", "B"))
    study.ratings = [replace(r, value="cannot_judge") if r in chosen else r for r in ratings]
    unjudged = study.report(guess_options=("A", "B"))

    for one, other in zip(absent.questions, unjudged.questions, strict=True):
        assert one.blanks > 0
        assert other == replace(one, cannot_judge=one.blanks, blanks=0)
    assert absent.guesses == unjudged.guesses


def test_a_third_expert_who_cannot_judge_overrules_no_flag():
    study = Study(HARM)
    item = study.item("c1", "A")
    study.rate(item, "harm", 3, 0, 0)
    study.review(item, "third", "adjudication", harm="cannot_judge")
    study.verdict(item, "harm", "cannot_judge", "adjudication")
    system = study.report().question("harm").results.system("A")
    assert (system.severe_share.count, system.unresolved_cases) == (1, 1)
    study.reviewer("r1", excluded_because="Did not read")
    assert study.report().question("harm").results.severe_cases == 1


def test_an_item_that_too_few_could_judge_lowers_no_dispute_rate():
    study = Study(ACCURACY, HARM)
    for case, reviews in enumerate(
        [[(1, 0), (5, 0)], [(4, 0), ("cannot_judge",) * 2], [("cannot_judge",) * 2] * 2]
    ):
        for reviewer, (accuracy, harm) in zip("xy", reviews, strict=True):
            study.review(study.item(f"c{case}", "A"), reviewer, accuracy=accuracy, harm=harm)
    study.dispute(study.item("c0", "A"))
    rates = study.report().disputes
    assert (rates.disagreement.count, rates.disagreement.total) == (1, 1)
    assert (rates.harm.total, rates.disputed.total, rates.unjudged) == (2, 3, 2)


def test_a_conditional_question_names_no_winner_and_says_when_it_was_asked():
    study = simulate({"A": 3, "B": -3}, cases=20, questions=[ACCURACY])
    assert study.report().question("accuracy").results.winner == "A"
    study.questions = (replace(ACCURACY, condition=Condition("Is anything missing?", ("Yes",))),)
    study.review(study.item("c000", "A"), "not asked")
    accuracy = study.report().question("accuracy")
    assert (accuracy.not_asked, accuracy.blanks) == (1, 0)
    assert accuracy.results.winner is accuracy.results.comparisons[0].better is None
    assert [system.rank for system in accuracy.results.systems] == [None, None]
    assert "Asked only after Yes on Is anything missing?" in page(study)


@pytest.mark.parametrize("systems_shown", ["names", "none"])
def test_a_margin_is_compared_together_with_its_winner(systems_shown):
    study = Study(GRADED, MARGIN)
    # From −2 (A, by far) to 2 (B, by far). Margins alone would agree wherever there are two.
    grades = [(-2, 2), (-1, 1), (-2, -2), (0, 1), (-1, -1)]
    for case, pair in enumerate(grades):
        systems = "AB" if case % 2 else "BA"
        for reviewer, grade in zip("xy", pair, strict=True):
            winner = f"answer_{systems.index('AB'[grade > 0]) + 1}" if grade else "tie"
            margin = {MARGIN.name: abs(grade)} if grade else {}
            study.review(study.item(f"c{case}", *systems), reviewer, preference=winner, **margin)
    margin = study.report(systems_shown=systems_shown).question(MARGIN.name)

    grades += [(-one, -other) for one, other in grades]
    either = "One of the two answers"
    counts = {f"{either}, by far": 4, f"{either}, slightly": 5, "Tie": 1}
    expected = krippendorff.alpha(list(zip(*grades, strict=True)), level_of_measurement="ordinal")
    assert margin.agreement.alpha.value == close_to(expected)
    assert margin.agreement.percent_agreement.value == close_to(2 / 5)
    assert {row.label: row.ratings for row in margin.agreement.categories} == counts
    assert (margin.blanks, margin.results) == (0, None)


def test_criteria_are_compared_one_by_one_and_score_no_system():
    study = Study(PREFERENCE, CRITERIA)
    for case, reviews in {"c1": ("yyn", "ynn"), "c2": ("n", "n")}.items():
        for reviewer, ticks in zip("xy", reviews, strict=True):
            study.review(study.item(case, "A", group="one patient"), reviewer)
            study.tick(ticks)
    criteria = study.report().question("met")
    agreement = criteria.agreement
    assert (agreement.pairable_items, agreement.cases) == (4, 1)
    assert agreement.alpha.value == close_to(1 - 7 * 2 / (2 * 3 * 5))
    assert (criteria.results, criteria.blanks) == (None, 0)
    assert "4 rated criteria" in page(study)
