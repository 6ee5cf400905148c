"""Takes a phrase out of a sentence and leaves no mark."""

import re

from .protected import UNITS
from .typography import tidy_spaces
from .values import Removal

SENTENCE_START = r"(?:^|(?<=[.!?] ))"

_LOWER_CASE_WORD = re.compile(r"[^\W\d_]++(?![-\d/])")
_LOOSE_PUNCTUATION = re.compile(r"[ ,;:]*+(?:[.!](?!\S) *)?")


def cut(pattern: re.Pattern[str], text: str, rule: str, log: list[Removal], put: str = "") -> str:
    """Remove each match, or its group named "cut" if it has one, and log it."""
    pieces: list[str] = []
    position, tail = 0, ""
    for found in pattern.finditer(text):
        start, end = found.span("cut" if "cut" in pattern.groupindex else 0)
        if start < position:
            continue
        kept = text[position:start]
        tail = (tail + kept)[-3:]
        opens_sentence = not tail.strip() or tail.endswith((". ", "! ", "? ", "\n"))
        capital = text[start].isupper() or (opens_sentence and text[start] in "¡¿")
        replacement = put[:1].upper() + put[1:] if capital and put.islower() else put
        log.append(Removal(rule, text[start:end].strip(), replacement))
        position = end
        if not put:
            if opens_sentence and (loose := _LOOSE_PUNCTUATION.match(text, end)):
                position = loose.end()
            elif text[end : end + 2].rstrip() in (".", ",", ";", ":"):
                kept = kept.rstrip(" ,")
            word = _LOWER_CASE_WORD.match(text, position)
            if capital and word and _may_capitalise(word[0]) and not pattern.match(text, position):
                replacement = word[0][0].upper()
                position += 1
        pieces += [kept, replacement]
        tail += replacement
    return tidy_spaces("".join([*pieces, text[position:]])) if pieces else text


def _may_capitalise(word: str) -> bool:
    """Not "pH", "mg" or "β", whose capitals mean something else."""
    return word.islower() and word[0] <= "ü" and word[0] not in "µß" and word not in UNITS
