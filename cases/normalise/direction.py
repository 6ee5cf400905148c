"""Right-to-left text, whose order on screen depends on its direction and on invisible marks."""

import re
from typing import Literal

Direction = Literal["ltr", "rtl"]

RTL_LETTERS = "\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u06fa-\u08c9\ufb1d-\ufdcf\ufe70-\ufefc"
MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u2066\u2067\u2068\u2069"
ISOLATES, END_OF_ISOLATE = "\u2066\u2067\u2068", "\u2069"

_RTL_LETTER = re.compile(f"[{RTL_LETTERS}]")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0591-\u05c7\u064b-\u065f])*")
_ISOLATED = re.compile(f"[{ISOLATES}][^{ISOLATES}{END_OF_ISOLATE}]*+{END_OF_ISOLATE}")
_IDLE = re.compile(
    r"(?<=[^\W\d_])[\u061c\u200e\u200f]++(?=[^\W\d_])"
    # In front of a bullet or a heading, a mark would hide it from the parser.
    r"|^(?!\u200e[-+] ?\d)[\u061c\u200e\u200f\u202b]++(?=[ \t]*+(?:[-*+•>] |#|\||\d+[.)] |$))",
    re.MULTILINE,
)


def has_rtl(text: str) -> bool:
    return not text.isascii() and _RTL_LETTER.search(text) is not None


def direction(text: str) -> Direction:
    """By most of the words. Browsers go by the first, which may be a drug's Latin name."""
    if not has_rtl(text):
        return "ltr"
    words = _WORD.findall(_ISOLATED.sub(" ", text)) or _WORD.findall(text)
    return "rtl" if 2 * sum(map(has_rtl, words)) >= len(words) else "ltr"


def isolated(text: str, own: Direction) -> str:
    """Reads in its own direction, whatever surrounds it."""
    return f"{ISOLATES[own == 'rtl']}{text}{END_OF_ISOLATE}"


def set_among(text: str, around: Direction) -> str:
    """A line or a cell as it must be written to read the same inside a paragraph."""
    own = direction(text)
    settled = END_OF_ISOLATE in text and not _WORD.search(_ISOLATED.sub("", text))
    return text if own == around or settled or not text else isolated(text, own)


def needed_marks(text: str) -> str:
    """Each line closes what it opens, so that no mark reaches the line that is joined to it."""
    lines = _IDLE.sub("", text.replace("\u202d", "\u202a")).split("\n")
    return "\n".join(
        line
        + "\u202c" * (sum(map(line.count, "\u202a\u202b")) - line.count("\u202c"))
        + END_OF_ISOLATE * (sum(map(line.count, ISOLATES)) - line.count(END_OF_ISOLATE))
        for line in lines
    )
