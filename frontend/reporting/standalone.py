"""A report as one file of HTML."""

from typing import cast

from django.template.loader import render_to_string

from adjudication.document.blocks import Blocks, Heading
from adjudication.document.text import plain


def standalone(blocks: Blocks) -> str:
    """The first block is its title."""
    document = tuple(blocks)
    context = {"title": plain(cast(Heading, document[0]).text), "document": document}
    return render_to_string("results/standalone_report.html", context)
