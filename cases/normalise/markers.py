"""Marks that are no words: wrappers, special tokens and odd symbols, whoever invents them next."""

import re
import unicodedata
from collections.abc import Collection, Iterator

from . import labels
from .values import Removal

_TOKEN = re.compile(
    r"(?P<address>(?:https?://|www\.)[^\s<>'\"]+)"
    r"|<+[/|｜]?[^\W\d][^\s<>]{0,40} ?/?>+"  # <|end|>, </answer>
    r"|\[{1,3}[/^#]?\w[\w:=#|, -]{0,30}\]{1,3}"  # [END], [doc:3], [1, 2]
    r"|\([a-z]{2,12}[:=#_]\d+\)|<[a-z]{3,12}(?: [a-z]{2,12}){1,3}>|-{3,}|~{2,}"
    r"|(?<!\w)(?:[A-Za-z]{2,20}\d+){2,}(?!\w)"  # turn0search2
    r"|(?<!\w)[A-Za-z]{2,20}(?:_[A-Za-z\d]{1,20})+(?!\w)"  # end_of_turn
    r"|(?<!\w)[a-z_]{2,20}=(?=['\"\[{])"  # content='
    r"|\\(?:u[\da-fA-F]{4}|[a-z]{1,12})|&#?\w{2,8};"
    r"|([:;!?%=+*/<>\[\]$&])\2+"
    r"|(?P<symbol>[^\w\s])(?P=symbol)*"
)
# A wrapper stops short of what the answer itself may begin or end with.
_OPENING = re.compile(r"\A\s*((?:[bu](?=['\"]))?[^\w\s]{1,8}(?<![(¿¡*#-]))")
_CLOSING = re.compile(r"(?![)%*:])[^\w\s.!?。！？]{1,8}(?=\s*\Z)")
_ORDINARY = frozenset(
    ".,;:!?()[]'\"-/%&+=<>*$€£¿¡°±×÷≤≥≈~→←↑↓·•–—‘’“”«»…、。，；：！？（）「」،؛؟।"
)
_ORDINARY_FIRST = frozenset("(¿¡-•<>≤≥~$€£+")
_ORDINARY_LAST = frozenset(")%:,;°+-）」")
_NUMBERS = re.compile(r"\d+(?:[, -]+\d+)*")
_TAIL = 200


def markers_in(text: str) -> set[str]:
    """In their names, "#" stands for any number, and "…" for the answer within a wrapper."""
    return {name for name, _, _ in _spans(text)}


def without_markers(text: str, markers: Collection[str], log: list[Removal]) -> str:
    """A wrapper may come to light only when a token outside it has gone."""
    for _ in markers:
        before, text = text, _without(text, markers, log)
        if text == before:
            break
    return text


def _without(text: str, markers: Collection[str], log: list[Removal]) -> str:
    pieces, position = [], 0
    for name, start, end in sorted(_spans(text), key=lambda span: (span[1], -span[2])):
        if name in markers and start >= position:
            log.append(Removal(labels.STUDY_RULE, text[start:end]))
            # Nothing may run together, least of all two numbers.
            joins = text[start - 1 : start].isalnum() and text[end : end + 1].isalnum()
            kept = text[position:start]
            pieces += [kept.rstrip(" ") if text[end : end + 1] in ".,;" else kept, " " * joins]
            position = end
    return "".join([*pieces, text[position:]])


def _spans(text: str) -> Iterator[tuple[str, int, int]]:
    first, last = 0, len(text)
    tokens = [found for found in _TOKEN.finditer(text) if not found["symbol"]]
    opening = _OPENING.match(text)
    if (
        opening
        and not _ORDINARY_FIRST.issuperset(opening[1])
        and not (tokens and tokens[0].start() == opening.start(1))
    ):
        first = opening.end()
        yield f"{opening[1]}…", opening.start(1), first
    closing = _CLOSING.search(text, max(first, last - _TAIL))
    if (
        closing
        and not _ORDINARY_LAST.issuperset(closing[0])
        and not (tokens and tokens[-1].end() == closing.end())
        and (first or closing[0] not in "\"'”’»")  # Alone, it ends a quotation.
    ):
        last = closing.start()
        yield f"…{closing[0]}", last, closing.end()
    for found in _TOKEN.finditer(text, first, last):
        symbol = found["symbol"]
        is_text = symbol and (symbol in _ORDINARY or unicodedata.category(symbol)[0] == "M")
        if not (found["address"] or is_text):
            yield symbol or _NUMBERS.sub("#", found[0])[:_TAIL], found.start(), found.end()
