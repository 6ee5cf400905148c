"""Word works out no direction for itself: each stretch of a paragraph must be told its own."""

import re
from collections.abc import Iterator

from cases.normalise.direction import RTL_LETTERS, has_rtl

# Word knows embeddings, and shows isolates as boxes.
_AS_EMBEDDINGS = str.maketrans("\u2066\u2067\u2068\u2069", "\u202a\u202b\u202a\u202c")
_LEFT = rf"(?:\u200e|(?![{RTL_LETTERS}])[^\W\d_])"
_RIGHT = rf"[\u200f{RTL_LETTERS}]"
_TO_THE_LEFT = re.compile(
    rf"(\u202a[^\u202c]*\u202c|{_LEFT}(?:[^\u200f\u202a{RTL_LETTERS}]*(?:{_LEFT}|\d))?)"
)
_TO_THE_RIGHT = re.compile(rf"(\u202b[^\u202c]*\u202c|{_RIGHT}(?:[\W\d]*{_RIGHT})*)")


def stretches(text: str, in_rtl: bool) -> Iterator[tuple[str, bool]]:
    """Each stretch of the text, and whether it runs right to left."""
    text = text.translate(_AS_EMBEDDINGS)
    if not (in_rtl or has_rtl(text)):
        yield text, False
        return
    for index, piece in enumerate((_TO_THE_LEFT if in_rtl else _TO_THE_RIGHT).split(text)):
        if index % 2 and not in_rtl:
            yield from stretches(piece, True)
        elif piece:
            yield piece, in_rtl and not index % 2
