"""Showing marked passages within an answer's HTML."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from adjudication.casebook.shapes import Passage
from reviews.forms.marks import plain_text
from reviews.showing.blinded import BlindedPart


def highlighted(parts: list[BlindedPart], passages: Iterable[Passage]) -> list[BlindedPart]:
    """A passage is looked for by its words, since it may have been marked in another version."""
    text = "".join(plain_text(part.html) for part in parts)
    marked: set[int] = set()
    for passage in (each for each in passages if each.quote):
        starts = [found.start() for found in re.finditer(re.escape(passage.quote), text)]
        if starts:
            start = min((abs(at - passage.start), at) for at in starts)[1]
            marked.update(range(start, start + len(passage.quote)))
    if not marked:
        return parts
    flags = (place in marked for place in range(len(text)))
    return [replace(part, html="".join(_pieces(part.html, flags))) for part in parts]


def _pieces(rendered: str, flags: Iterator[bool]) -> Iterator[str]:
    for piece in re.split("(<[^>]*>)", rendered):
        if piece.startswith("<"):
            yield piece
            continue
        letters = zip(html.unescape(piece), flags, strict=False)
        for is_marked, run in groupby(letters, key=lambda pair: pair[1]):
            words = html.escape("".join(letter for letter, _ in run), quote=False)
            # Space between a list's or a table's tags may hold no element.
            yield f"<mark>{words}</mark>" if is_marked and piece.strip() else words
