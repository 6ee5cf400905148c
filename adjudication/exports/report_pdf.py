"""The report as a PDF. report.typ lays it out, and receives every text as data."""

import json
import re
from collections.abc import Iterator
from textwrap import shorten
from typing import Any

from adjudication.document.blocks import Blocks
from adjudication.exports.paper import HEAT, Grid, Line, Printed, Runs, is_rtl, on_pages, title_of
from adjudication.exports.table_layout import LONGEST_WORD, fitted, is_tall
from adjudication.exports.typesetting import typeset_pdf

_LONGEST_IN_PROSE = 40


def pdf_of(blocks: Blocks, *, simulated: bool) -> bytes:
    printed = on_pages(blocks)
    title = title_of(printed)
    data = {
        "title": title,
        "footer": ("Simulation · " if simulated else "") + shorten(title, 100, placeholder="…"),
        "heat": HEAT,
        "blocks": [{"kind": type(p).__name__, **each} for p in printed for each in _as_data(p)],
    }
    return typeset_pdf(json.dumps(data, default=vars))


def _as_data(printed: Printed) -> Iterator[dict[str, Any]]:
    if isinstance(printed, Grid):
        for part, widths in fitted(printed):
            rows = [
                [vars(box) | _text(box.text, LONGEST_WORD) | {"long": tall} for box in row]
                for row, tall in zip(part.rows, map(is_tall, part.rows), strict=True)
            ]
            caption = _text(part.caption, _LONGEST_IN_PROSE)
            yield vars(part) | {"widths": widths, "rows": rows, "caption": caption["text"]}
    elif isinstance(printed, Line):
        yield vars(printed) | _text(printed.text, _LONGEST_IN_PROSE)
    else:
        yield vars(printed)


def _text(text: Runs, longest: int) -> dict[str, Any]:
    """Typst lets a long word run over its neighbour, unless it holds zero-width spaces."""
    word = re.compile(rf"[!-,.-~À-ɏͰ-ԯ]{{{longest + 1},}}")
    breakable = [vars(run) | {"text": word.sub(_in_pieces, run.text)} for run in text]
    return {"text": breakable, "rtl": is_rtl(text)}


def _in_pieces(word: re.Match[str]) -> str:
    return "\u200b".join(re.findall(".{1,4}", word[0]))
