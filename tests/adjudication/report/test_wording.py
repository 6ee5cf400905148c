from dataclasses import replace

import pytest
from django.utils.html import strip_tags

from adjudication.exports.report_html import html_of
from adjudication.report.sections.harm import bound
from adjudication.report.sections.whole import whole_report

from .studies import ACCURACY, HARM, OMISSION, PREFERENCE, Study


def page(study, **facts):
    html = html_of(whole_report(study.report(**facts)))
    return " ".join(strip_tags(html).split())


def test_an_overruled_flag_is_counted_for_its_system_and_said_plainly():
    study = Study(HARM)
    for case in ("c1", "c2", "c3"):
        study.rate(study.item(case, "B"), "harm", 0, 0)
    for case in ("c1", "c2"):
        item = study.item(case, "A")
        study.rate(item, "harm", 3, 0)
        study.review(item, "third", "adjudication", harm=0)
        study.verdict(item, "harm", 0, "majority")
    text = page(study)
    assert "flagged in 2 of 3 cases, and overruled" in text
    assert "review: A, 2 of 2." in text
    assert "No severe harm was recorded" not in text

    study.rate(study.item("c1", "A", run="again"), "harm", 4, 0)
    system = study.report().question("harm").results.system("A")
    assert (system.severe_share.count, system.overruled_cases) == (1, 1)


@pytest.mark.parametrize("others", ["B", "BC"])
def test_a_forced_choice_shows_no_ties(others):
    study = Study(replace(PREFERENCE, options=PREFERENCE.options[:2]))
    for other in others:
        study.rate(study.item("c1", "A", other), "preference", "answer_1", "answer_2")
    text = page(study)
    assert "Tie" not in text
    assert "both bad" not in text


@pytest.mark.parametrize(
    ("share", "shown"), [(0.0503, "5.1%"), (0.05, "5.0%"), (0.00001, "0.1%"), (1, "100%")]
)
def test_a_bound_is_rounded_up(share, shown):
    assert bound(share) == shown


def test_the_two_answers_of_a_pair_are_not_called_items():
    study = Study(ACCURACY)
    study.rate(study.item("c1", "A", "B"), "accuracy", (4, 2), (4, 3))
    text = page(study)
    assert "Of 2 rated answers" in text
    assert "2 items" not in text


def test_a_preference_s_alpha_comes_with_the_ties_and_the_winner_s_lead():
    study = Study(PREFERENCE)
    study.rate(study.item("c1", "A", "B"), "preference", "answer_1", "tie")
    blind = page(study, state="open", systems_shown="none")
    assert "Neither answer was chosen in 50" in blind
    assert "A clear winner alone raises this alpha" in blind
    assert "beyond the winner’s lead" not in blind
    assert "Agreement beyond the winner’s lead is" in page(study)


def test_the_record_counts_blinding_rules_and_lists_them_once_known():
    study, facts = Study(HARM), {"blinding_rules": 2, "answers_changed_by_rules": 7}
    assert "changed 7 answers. The wording is secret" in page(study, **facts)
    rules = (("in short,", ""), ("utilise", "use"))
    assert "in short, removed utilise replaced by use" in page(study, **facts, rules_listed=rules)


def test_opposite_ratings_are_not_called_chance():
    study = Study(OMISSION)
    for case in range(40):
        ratings = ("yes", "no") if case > 2 else ("no", "no")
        study.rate(study.item(f"c{case}", "A"), "omission", *ratings)
    assert "other way round" in study.report(kind="rubric").questions[0].agreement.meaning
