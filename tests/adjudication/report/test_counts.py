"""Which cases a count of the report leads to."""

from dataclasses import replace

from adjudication.exports.links import Links
from adjudication.exports.report_html import html_of
from adjudication.report.sections.whole import whole_report
from tests.adjudication.report.counting import assert_counts_add_up, headings_without_links
from tests.adjudication.report.studies import HARM, PREFERENCE, Study, simulate
from tests.adjudication.report.test_whole_report import PLANTED


def test_votes_lead_to_their_own_cases():
    study = Study(replace(PREFERENCE, favourable="low"))  # Whoever is chosen loses.
    study.rate(study.item("one", "A", "B"), "preference", "answer_2", "answer_2")
    study.rate(study.item("two", "B", "A"), "preference", "answer_1", "tie")
    study.rate(study.item("three", "A", "C"), "preference", "answer_1", "both_bad")
    report = study.report()
    own = report.question("preference").results.system("A")
    assert own.win_share.count.by_case == {"one": 2, "two": 1}
    assert own.tie_share.count.by_case == {"two": 1, "three": 1}
    assert own.loss_share.count.by_case == {"three": 1}
    assert report.question("preference").agreement.items_with_disagreement.by_case == {
        "two": 1,
        "three": 1,
    }
    assert_counts_add_up(report)


def test_related_cases_count_once_and_the_harmful_one_stands_for_them():
    study = Study(HARM)
    for case, severity in {"mild": 1, "severe": 3, "fatal": 4}.items():
        study.rate(study.item(case, "A", group="one patient"), "harm", severity, 0)
    study.rate(study.item("other", "A"), "harm", 0, 0)
    [system] = study.report().question("harm").results.systems
    assert system.severe_share.count.by_case == {"fatal": 1}
    assert system.cases.by_case.total() == 2


def test_no_count_in_a_table_is_without_its_link():
    report = simulate(PLANTED, 12).report(guess_options=tuple(PLANTED), answers_imported=36)
    assert headings_without_links(report) == {
        *("Rank", "Median seconds", "Words removed", "Words shown")
    }


def test_nothing_links_to_cases_before_unblinding():
    blocks = whole_report(simulate(PLANTED, 3).report(state="locked", systems_shown="codes"))
    assert "cases/" not in html_of(blocks, links=Links(has_cases=False))
    assert "cases/" not in html_of(blocks)
