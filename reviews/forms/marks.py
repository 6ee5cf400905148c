"""Passages that a reviewer has marked in an answer.

The page sends a passage's words, and roughly where they are. The offsets are found here, in code
points of the answer's plain text, so they depend on no browser and need no script.
"""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest

from annotate.errors import Refusal
from reviews.forms.fields import answers_by_side
from reviews.forms.questions import Target
from reviews.forms.responses import InvalidResponse, Response, read_text
from reviews.forms.wording import N_

TAGS = {
    "wrong_fact": N_("Wrong fact"),
    "fabrication": N_("Fabrication"),
    "unsafe_advice": N_("Unsafe advice"),
}
MAX_MARKS = 100
COLUMNS = ("side", "quote", "near", "tag", "comment")  # Each is a field, `mark-side` and so on.


@dataclass(frozen=True)
class Passage:
    target: Target
    start: int
    end: int
    quote: str
    tag: str
    comment: str


def plain_text(rendered: str) -> str:
    """What a browser takes for the text of our own HTML, in which every other < is escaped."""
    return html.unescape(re.sub("<[^>]*>", "", rendered))


def entered_marks(response: Response) -> list[dict[str, str]]:
    rows = zip_longest(*(response.get(f"mark-{column}", ()) for column in COLUMNS), fillvalue="")
    marks = (dict(zip(COLUMNS, row, strict=True)) for row in rows)
    return [mark for mark in marks if mark["quote"].strip() or mark["comment"].strip()]


def read_marks(response: Response, texts: Mapping[str, str], *, swapped: bool) -> list[Passage]:
    """`texts` has each side's plain text."""
    entered = entered_marks(response)
    if len(entered) > MAX_MARKS:
        raise InvalidResponse({f"mark-{MAX_MARKS + 1}": N_("Mark at most 100 passages.")})
    passages, problems = [], {}
    for number, mark in enumerate(entered, 1):
        try:
            passages.append(_locate(mark, texts, swapped))
        except Refusal as problem:
            problems[f"mark-{number}"] = str(problem)
    if problems:
        raise InvalidResponse(problems)
    return passages


def _locate(mark: Mapping[str, str], texts: Mapping[str, str], swapped: bool) -> Passage:
    side = mark["side"] if len(texts) > 1 else "a"
    if side not in texts:
        raise Refusal(N_("Choose the answer that the passage is in."))
    words = r"\s+".join(map(re.escape, read_text([mark["quote"]]).split()))
    spans = [found.span(1) for found in re.finditer(f"(?=({words}))", texts[side])] if words else []
    if not spans:
        raise Refusal(N_("Copy the passage exactly as it stands in the answer."))
    if mark["tag"] not in TAGS:
        raise Refusal(N_("Choose what is wrong with the passage."))
    near = int(mark["near"]) if re.fullmatch("[0-9]{1,9}", mark["near"]) else 0
    start, end = min(spans, key=lambda span: abs(span[0] - near))
    target, comment = answers_by_side(swapped)[side], read_text([mark["comment"]])
    return Passage(target, start, end, texts[side][start:end], mark["tag"], comment)
