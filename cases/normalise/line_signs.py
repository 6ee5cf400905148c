"""When the character that opens a line is a sign, though Markdown would take it for layout.

A doubtful one counts as a sign: a bullet that is kept costs little, and a lost minus much.
"""

import re
from collections.abc import Callable

from .direction import MARKS

COMPARED_WITH = (
    r"[ \t]*+(?!\d{1,2}[.)] )"
    r"(?:[=\d½¼¾]|[-−–]?\.?\d|(?:[UL]LN|upper|lower|normal|max|half|twice|one|two|three)\b)"
)

_OPENING = re.compile(r"([ \t]*+)([-+*>#])[ \t]++(?=\S)")
# Spares most answers the walk. A hyphen and a word are a bullet after a full stop or a colon.
_DOUBTFUL = re.compile(
    r"\n[ \t]*+(?:[+>#][ \t]|[-*][ \t]++(?:[*_$€£]*+[.,\d½¼¾]|ve\b))"
    r"|\n(?<=[^\n:.]\n)\s{0,80}+-[ \t]"
)
_ITEM = re.compile(r"[ \t]*+(?:[-+*•]|\+?\d+[.)])[ \t]")
_NUMBER = re.compile(r"[*_$€£]*+(?:[.,]?\d|[½¼¾])(?!\d?[.)] )")
_ALWAYS_SIGNED = re.compile(r"(?:\d[\d.,]*+ ?(?:SDS?|DE|DP)|ve)\b")
_SIGNED_QUANTITY = re.compile(
    r"(?i:\b(?:base (?:excess|deficit)|e[xs]cesso? de bases?|[tz][- ]?scores?|balan(?:ce|ço)"
    r"|rass|dioptr\w+|refraction|axis|station)\b|\b(?-i:S?BE)\b)[^.!?]{0,30}$"
)
_LINKING_WORD = re.compile(
    r"(?:\b(?:is|are|was|were|be|of|to|at|by|if|when|and|or|than|from|between|about|shows?"
    r"|es|era|fue|de|si|y|entre|é|foi|se|ou)|[=(<>≤≥±×/])$"
)
_LIKE_A_SENTENCE = re.compile(r"[\W_]*+(?:[IA] |[^\W\d_a-zà-ÿ](?![A-Z\d]))|[*_\"“>-]|\d+[.)] ")
_REACH = 40  # Lines that are searched for another item of the same list.


def is_unfinished(line: str) -> bool:
    """Whether its last word needs another."""
    return _LINKING_WORD.search(line[-12:].rstrip(" \t*_")) is not None


def with_signs(text: str, rewrite: Callable[[str], str]) -> str:
    """The text with each such sign rewritten."""
    if not _DOUBTFUL.search(f"\n{text}"):
        return text
    lines = text.split("\n")
    openings = [_OPENING.match(line) for line in lines]
    written, above, lead_in, quoting = [], "", "", False
    for at, (line, opening) in enumerate(zip(lines, openings, strict=True)):
        is_sign = False
        if opening:
            sign, rest = opening[2], line[opening.end() :]
            adjoins = at > 0 and bool(lines[at - 1].strip())
            if sign == ">":
                is_sign = not quoting and _compares(rest, above)
            elif sign == "#":  # A fracture, or "number".
                is_number = _runs_on(above) and rest.strip().isdigit()
                is_sign = adjoins and (is_number or is_unfinished(above)) and above[:1] != "#"
            elif sign == "*":
                is_sign = adjoins and _multiplies(rest, above) and _is_alone(lines, at, opening)
            else:
                is_sign = (
                    _ALWAYS_SIGNED.match(rest) is not None
                    or _among_findings(openings, at)
                    or (_NUMBER.match(rest) is not None and _leads_to_a_value(lead_in, above))
                    or (_may_be_signed(sign, rest, above) and _is_alone(lines, at, opening))
                )
            if is_sign:
                written.append(opening[1] + rewrite(sign) + line[opening.end(2) :])
        if not is_sign:
            written.append(line)
        if stripped := line.strip(f" \t{MARKS}"):
            above, quoting = stripped, stripped[0] == ">" and not is_sign
            lead_in = lead_in if opening and opening[2] in "-+" else stripped
    return "\n".join(written)


def _compares(rest: str, above: str) -> bool:
    if re.match(COMPARED_WITH, rest) or is_unfinished(above):
        return True
    return _runs_on(above) or not _LIKE_A_SENTENCE.match(rest)


def _multiplies(rest: str, above: str) -> bool:
    return "=" in above and _runs_on(above) and _NUMBER.match(rest) is not None


def _runs_on(above: str) -> bool:
    return (above[-1:].isalnum() or above.endswith((")", "%"))) and not above.startswith("#")


def _leads_to_a_value(lead_in: str, above: str) -> bool:
    return any(
        is_unfinished(line) or _SIGNED_QUANTITY.search(line[-60:]) for line in {lead_in, above}
    )


def _may_be_signed(sign: str, rest: str, above: str) -> bool:
    if _NUMBER.match(rest):
        return True
    if _ITEM.match(above):
        return False
    return sign == "+" or is_unfinished(above) or (_runs_on(above) and rest[0].islower())


def _among_findings(openings: list[re.Match[str] | None], at: int) -> bool:
    """Neighbouring lines that mix the two, as "+ fever" above "- rash", are no list."""
    own = openings[at]
    assert own
    for step in (-1, 1):
        index = at + step
        while 0 <= index < len(openings) and abs(index - at) <= _REACH:
            other = openings[index]
            if not other or other[1] != own[1] or other[2] not in "-+":
                break
            if other[2] != own[2]:
                return True
            index += step
    return False


def _is_alone(lines: list[str], at: int, opening: re.Match[str]) -> bool:
    indent = len(opening[1])
    for neighbours in (reversed(lines[max(at - _REACH, 0) : at]), lines[at + 1 : at + _REACH]):
        level = (n for n in neighbours if n.strip() and len(n) - len(n.lstrip()) <= indent)
        if next(level, "").startswith(f"{opening[1]}{opening[2]} "):
            return False
    return True
