"""The counts that a report's page links to."""

import re

from adjudication.document.tables import Table
from adjudication.document.text import plain
from adjudication.exports.links import Links, first_count
from adjudication.exports.report_html import html_of
from adjudication.report.sections.whole import whole_report


def linked_counts(report):
    html_of(whole_report(report), links=(links := Links(has_cases=True)))
    return list(links.counts.values())


def assert_counts_add_up(report):
    for count in linked_counts(report):
        cases = count.number.by_case
        assert cases.total() == number_in(count.said, cases.elements()), count


def number_in(said, cases):
    """A link that is a case's name stands for that one case."""
    return 1 if [*cases] == [said] else int(said.split()[0].replace(",", ""))


def headings_without_links(report):
    """Of the columns in which a whole number leads nowhere."""
    return {
        plain(column.heading)
        for table in _tables(whole_report(report))
        for column in table.columns[1:]
        for cell in getattr(column, "cells", ())
        if re.match(r"[1-9][\d,]*( |$)", plain(cell.text)) and not first_count(cell.text)
    }


def _tables(blocks):
    for block in blocks:
        yield from [block] if isinstance(block, Table) else _tables(getattr(block, "blocks", ()))
