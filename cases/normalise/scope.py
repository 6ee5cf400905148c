"""Lists whose items mean the opposite, or nothing, without the words that lead in to them.

Once flattened, "Drink beer." under "Do not:" would read as advice. Such items get letters.
"""

import re
from itertools import cycle, pairwise, takewhile
from string import ascii_lowercase

from .blocks import Block
from .protected import is_negation

LETTER = re.compile(r"(?<!\S)\([a-z]\)(?!\S)")

_ONE_BREATH = 12  # Words, which semicolons alone hold together.
_SENTENCE_END = re.compile(r"[.!?] |\n")
_WORD = re.compile(r"[\w'-]+")
_UNFINISHED = re.compile(r"\b(?:to|if|when|from|s[ie]|[cq]uando|wenn|если)\Z", re.IGNORECASE)
_OWN_LETTER = re.compile(r"(?:Option |Choice )?\(?[A-Ea-e][.):](?: |\Z)|Option [A-E]\b")
_PAUSE = re.compile(r"[.!?:;。](?: |\Z)")
_FORBIDS = re.compile(
    r"\b(?:don'ts|avoid|refrain|contra-?indi|mistakes|myths|unsafe|danger|harmful|prohib|forbid"
    r"|[eé]vit|nicht|kein|nie(?:mals)?\b|vermeid|pas\b|jamais|mai\b|niet\b|не\b|нельзя|избега"
    r"|לא\b|אין\b|אל\b|אסור|لا\b|تجنب)|להימנע|不要|不可|不能|避免|禁|勿|ない|避け|마세요|금지|नहीं",
    re.IGNORECASE,
)


def governs(lead_in: str) -> bool:
    """Whether it forbids what follows, or is a sentence that what follows must finish."""
    sentence = _SENTENCE_END.split(lead_in[-200:])[-1].rstrip(":： ")
    if sentence.endswith((".", "。")):
        return False
    return bool(
        _UNFINISHED.search(sentence)
        or _FORBIDS.search(sentence)
        or any(map(is_negation, _WORD.findall(sentence)))
    )


def letters(run: list[Block]) -> dict[int, str]:
    """For the bullets that need one, by their place in the run."""
    found: dict[int, str] = {}
    for at, (lead_in, first) in enumerate(pairwise(run), start=1):
        if first.markers == ("-",) and first.depth > lead_in.depth and governs(lead_in.text):
            found |= zip(_items(run, at), map("({})".format, cycle(ascii_lowercase)), strict=False)
    return found


def _items(run: list[Block], start: int) -> list[int]:
    depth = run[start].depth
    inside = list(takewhile(lambda at: run[at].depth >= depth, range(start, len(run))))
    items = [at for at in inside if (run[at].depth, run[at].markers) == (depth, ("-",))]
    text = " ".join(run[at].text for at in inside).rstrip(".")
    is_one_phrase = items == inside and text.count(" ") < _ONE_BREATH and not _PAUSE.search(text)
    has_letters = any(_OWN_LETTER.match(run[at].text) for at in items)
    return [] if is_one_phrase or has_letters or len(items) == 1 else items
