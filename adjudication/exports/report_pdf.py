"""The report as a PDF. report.typ lays it out, and receives every text as data."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from textwrap import shorten
from typing import Any

from adjudication.exports.appendix import with_appendix
from adjudication.exports.blocks import HEAT, Block, Picture, TableBlock, is_rtl, title_of
from adjudication.exports.table_layout import LONGEST_WORD, fitted, tall_rows
from adjudication.exports.typesetting import typeset_pdf

_LONGEST_IN_PROSE = 40


def pdf_of(blocks: list[Block], *, simulated: bool) -> bytes:
    title = title_of(blocks)
    data = {
        "title": title,
        "footer": ("Simulation · " if simulated else "") + shorten(title, 100, placeholder="…"),
        "heat": HEAT,
        "blocks": [each for block in with_appendix(blocks) for each in _as_data(block)],
    }
    return typeset_pdf(json.dumps(data))


def _as_data(block: Block) -> Iterator[dict[str, Any]]:
    kind = type(block).__name__
    if isinstance(block, TableBlock):
        for part, widths in fitted(block):
            data, tall = asdict(part), tall_rows(part)
            _let_break(data["caption"], _LONGEST_IN_PROSE)
            for cell, fields in zip(part.cells, data["cells"], strict=True):
                _let_break(fields["text"], LONGEST_WORD)
                fields["rtl"] = is_rtl(cell.text)
                fields["long"] = cell.rows > 1 or cell.row in tall
            yield {"kind": kind, "widths": widths, **data}
    else:
        data = asdict(block)
        if not isinstance(block, Picture):
            _let_break(data["text"], _LONGEST_IN_PROSE)
            data["rtl"] = is_rtl(block.text)
        yield {"kind": kind, **data}


def _let_break(runs: list[dict[str, Any]], longest: int) -> None:
    """Typst lets a long word run over its neighbour, unless it holds zero-width spaces."""
    for run in runs:
        run["text"] = re.sub(
            rf"[!-,.-~À-ɏͰ-ԯ]{{{longest + 1},}}",
            lambda word: "\u200b".join(re.findall(".{1,4}", word[0])),
            run["text"],
        )
