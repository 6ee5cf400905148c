"""One to five reviews an item, unanswerable items, amended forms and the study's record."""

from dataclasses import replace

import pytest

from adjudication.snapshot.tables import AmendmentRow
from tests.adjudication.report.studies import ACCURACY, HARM, NOON, PREFERENCE, Study
from tests.adjudication.report.test_whole_report import Page, check_sound


@pytest.mark.parametrize(
    ("first", "third", "score"),
    [((5, 5, 2), None, 4), ((5, 5, 2), 1, 4), ((5, 5, 2), 5, 5), ((5, 5, 2, 2), 5, 5)],
)
def test_a_majority_replaces_the_mean_only_with_a_third_experts_part(first, third, score):
    study = Study(ACCURACY)
    item = study.item("c", "A")
    study.rate(item, "accuracy", *first)
    if third:
        study.review(item, "third", "adjudication", accuracy=third)
    study.verdict(item, "accuracy", 5, "majority")
    results = study.report().question("accuracy").results
    assert (results.system("A").score.value, results.adjudicated) == (score, int(score == 5))


@pytest.mark.parametrize(
    ("highest", "escalate_from", "worst"), [(1, 2, 0), (2, 2, 2), (3, 4, 3), (4, None, 4)]
)
def test_first_reviewers_cannot_outvote_a_flag(highest, escalate_from, worst):
    study = Study(replace(HARM, escalate_from=escalate_from))
    item = study.item("c", "A")
    study.rate(item, "harm", 0, 0, highest)
    study.verdict(item, "harm", 0, "majority")
    system = study.report().question("harm").results.system("A")
    assert system.cases_by_worst_severity.index(1) == worst
    assert system.unresolved_cases == int(worst >= 3)


def test_an_unanswerable_item_counts_for_agreement_and_severe_flags_only():
    study = Study(PREFERENCE, ACCURACY, HARM)
    for case, state, vote, score, harm in [
        ("c1", "settled", "answer_1", 4, 0),
        ("c2", "unanswerable", "answer_2", 1, 4),
        ("c3", "unanswerable", "answer_2", 1, 0),
    ]:
        item = study.item(case, "A", "B", state=state)
        study.review(item, "r1", preference=vote, accuracy=(score, 3), harm=(harm, 0))
        study.review(item, "r2", preference=vote, accuracy=(score, 3), harm=(0, 0))
    study.review(study.item("c2", "A", "B"), "third", "adjudication", harm=(0, 0))
    study.verdict(study.item("c2", "A", "B"), "harm", 0, "majority")
    report = study.report()
    votes, scores, harm = (report.question(n) for n in ("preference", "accuracy", "harm"))
    assert votes.agreement.pairable_items == 3
    assert (votes.results.votes, votes.results.same_system_votes) == (2, 0)
    assert (scores.results.system("A").score.value, scores.results.unanswerable) == (4, 2)
    severe = harm.results.system("A").severe_share
    assert (severe.count, severe.total) == (1, 2)
    text = Page(report).text
    assert "Left out: 2 items that a third expert declared unanswerable" in text
    assert "work unfinished" not in text


def test_a_single_review_can_flag_harm_but_cannot_disagree():
    study = Study(replace(HARM, escalate_from=2))
    for case, values in enumerate([(2,), (0,), (0,), (0, 1), (0, 0)]):
        study.rate(study.item(f"c{case}", "A", reviews=len(values)), "harm", *values)
    study.dispute(study.item("c0", "A"), disagreement=False, harm=True)
    study.dispute(study.item("c3", "A"))
    report = study.report(reviews_per_item=1, double_share=0.4)
    rates = report.disputes
    assert [(r.count, r.total) for r in (rates.disagreement, rates.harm)] == [(1, 2), (1, 5)]
    text = Page(report).text
    assert "Harm was flagged for a third expert 1 of 5" in text
    assert "No severe harm was recorded" in text
    assert "a second for 40.0% of items. Planned: 3 items with 1; 2 items with 2." in text


def test_a_changed_question_is_reported_apart_and_an_unchanged_one_as_pooled():
    changed = replace(ACCURACY, name="accuracy@2", form_versions=(2,))
    study = Study(ACCURACY, changed, replace(HARM, form_versions=(1, 2)))
    study.review(study.item("c1", "A"), "r", accuracy=5, harm=0)
    study.review(study.item("c2", "A"), "r", row={"form_version": 2}, **{"accuracy@2": 1})
    study.review(study.item("c3", "A"), "r", row={"form_version": 2}, harm=0)
    report = study.report()
    assert [question.blanks for question in report.questions] == [0, 1, 1]
    assert [q.results.system("A").score.value for q in report.questions[:2]] == [5, 1]
    text = Page(report).text
    assert text.count("How accurate is it?") == text.count("How accurate is it? (form version ")
    assert "How accurate is it? (form version 2)" in text
    assert "What harm could it do? (form versions 1 and 2, pooled)" in text
    assert "form version" not in Page(Study(ACCURACY).report()).text


def test_the_record_tells_what_happened_on_the_way():
    study = Study(PREFERENCE)
    study.review(study.item("c", "A", "B"), "r", row={"revision": 3}, preference="tie")
    study.amendments.append(AmendmentRow(1, NOON, "Unclear wording", ("form", "panel")))
    report = study.report(
        skips={"specialty": 4, "recognised": 1, "faulty": 0},
        objections=5,
        objections_upheld=3,
        items_annulled=2,
        items_reviewed_again=1,
        pairs="baseline",
    )
    check_sound(report)
    text = Page(report).text
    for fact in [
        "1. 2 March 2026, to form, panel: Unclear wording",
        "Outside the reviewer’s specialty: 4 assignments",
        "handed back 1 assignment because they knew",
        "5 raised, 3 upheld",
        "2 annulled, and 1 replaced",
        "1 review corrected",
        "each system against a baseline",
    ]:
        assert fact in text
    assert "Faulty" not in text


def test_the_panel_is_described_in_totals_and_only_from_three_reviewers_up():
    study = Study(ACCURACY)
    item = study.item("c", "A")
    study.reviewer("absent", profession="Dentist", years_in_practice=50)
    study.reviewer("r1", profession="Physician", specialties=("GP", "ENT"), years_in_practice=0)
    study.reviewer("r2", profession="physician ", specialties=("GP",), years_in_practice=9)
    study.review(item, "r1", row={"specialty_matched": True}, accuracy=3)
    study.review(item, "r1", "repeat", row={"specialty_matched": True}, accuracy=3)
    study.review(item, "r2", row={"specialty_matched": False}, accuracy=3)
    assert "hysician" not in repr(study.report())

    study.review(study.item("c2", "A"), "r3", accuracy=3)
    study.reviewer("r3", qualified=True)
    report = study.report()
    text = Page(report).text
    for fact in [
        "Of 4 reviewers invited, 3 submitted",
        "Physician: 2; not stated: 1",
        "GP: 2; ENT: 1; not stated: 1",
        "Median 4.5, range 0 to 9; stated by 2",
        "1 passed, 0 did not pass, 2 without",
        "1 of 2 first reviews (50.0%)",
        "No reviewed case names a language",
    ]:
        assert fact in text
    assert "r1" not in repr(report.panel)
