"""Where a report's page leads: from each count to its cases, and from each plot to its files."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import shorten

from adjudication.document.blocks import Block
from adjudication.document.counts import Traced
from adjudication.document.text import Styled, Text, plain
from adjudication.exports.plot_files import plots_in

_LONGEST_TITLE = 300
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")


@dataclass(frozen=True)
class Count:
    said: str  # such as "12 votes"
    title: str  # where the report says so
    number: Traced


class Links:
    """Hands out addresses, relative to the report's page, and keeps the counts behind them."""

    def __init__(self, *, has_cases: bool) -> None:
        self.counts: dict[str, Count] = {}
        self._has_cases, self._plots = has_cases, 0

    def to_cases(self, text: Styled, place: tuple[str, ...]) -> str:
        """The same from one build to the next, while the count and its cases are."""
        if not self._has_cases or text.counts is None:
            return ""
        title = shorten(" · ".join(dict.fromkeys(place)), _LONGEST_TITLE, placeholder="…")
        count = Count(plain(text), title, text.counts)
        key = f"{title} {count.said}"
        while True:
            key = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:12]
            # One sentence can give the same number of two things.
            if self.counts.setdefault(key, count).number is count.number:
                return f"../cases/?count={key}"

    def to_plots(self, block: Block) -> Iterator[str]:
        for _ in plots_in([block]):
            self._plots += 1
            yield f"plot-{self._plots}"


def sentence_with(count: Styled, prose: Text) -> str:
    """The one sentence of the prose that holds the count."""

    def pieces(text: Text) -> Iterator[Text]:
        if isinstance(text, str) or text is count:
            yield text
        else:
            for part in text.parts:
                yield from pieces(part)
            yield " " * (text.look == "line")

    said = [*pieces(prose)]
    at = next((n for n, piece in enumerate(said) if piece is count), 0)
    before, after = ("".join(map(plain, part)) for part in (said[:at], said[at:]))
    return _SENTENCE_END.split(before)[-1] + _SENTENCE_END.split(after)[0]


def first_count(text: Text) -> Styled | None:
    if isinstance(text, str):
        return None
    return text if text.counts else next(filter(None, map(first_count, text.parts)), None)
