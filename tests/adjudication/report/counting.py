"""The counts that a report's page links to."""

from adjudication.exports.links import Links
from adjudication.exports.report_html import html_of
from adjudication.report.sections.whole import whole_report


def linked_counts(report):
    html_of(whole_report(report), links=(links := Links(has_cases=True)))
    return list(links.counts.values())


def assert_counts_add_up(report):
    for count in linked_counts(report):
        shown = int(count.said.split()[0].replace(",", ""))
        assert count.number.by_case.total() == shown, count.title
