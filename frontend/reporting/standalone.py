"""A report as one file of HTML."""

from typing import cast

from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from adjudication.document.blocks import Blocks, Heading
from adjudication.document.text import plain
from adjudication.exports.report_html import html_of


def standalone(blocks: Blocks) -> str:
    """The first block is its title."""
    document = tuple(blocks)
    return standalone_page(plain(cast(Heading, document[0]).text), mark_safe(html_of(document)))


def standalone_page(title: str, report: SafeString) -> str:
    return render_to_string("results/standalone_report.html", {"title": title, "report": report})
