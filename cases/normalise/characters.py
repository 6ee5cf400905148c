"""Characters that look alike or cannot be seen, each replaced by its plain form."""

import re
import unicodedata

from .dialect import storable
from .direction import MARKS, has_rtl, needed_marks

_INVISIBLE = re.compile(
    "[\u200c\u200d\x01-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u00ad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e"
    "\u2060\u2061\u2066-\u2069\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
    # Joiners are part of the spelling in Arabic and Indic scripts.
    "(?<![\u0600-\u0dff][\u200c\u200d])"
)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_ODD_SPACE = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_LINE_BREAK = re.compile("_x000[dD]_\n?|_x000[aA]_|[\x0b\x0c\x85\u2028\u2029]")
# Ligatures and "bold" letters only: wider folding would turn 10⁹ into 109.
_STYLED_LETTER = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff]")


def without_terminal_codes(text: str) -> str:
    """An answer that was saved from a command's output may keep its colours and cursor moves."""
    return _TERMINAL_CODE.sub("", text)


def plain_characters(text: str, *, keep_direction: bool = False) -> str:
    """In Hebrew or Arabic, a direction mark decides whether -20 shows as "20-"."""
    # Most answers need nothing, and these tests are much quicker than a search.
    if "_x000" not in text and text.isascii() and text.replace("\n", "").isprintable():
        return text
    text = _LINE_BREAK.sub("\n", storable(text))
    if keep_direction and has_rtl(text):
        text = needed_marks(_INVISIBLE.sub(lambda found: found[0] * (found[0] in MARKS), text))
    else:
        text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    text = _STYLED_LETTER.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", _ODD_SPACE.sub(" ", text))
