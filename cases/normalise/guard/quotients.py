"""Brackets are not among the marks, yet in a fraction they say what is divided by what."""

import re

from .marks import marks

_GROUP = r"[^()]"
for _ in range(5):
    _GROUP = rf"[^()]|\((?>(?:{_GROUP})*)\)"
_ABOVE = re.compile(rf"(?=\(((?>(?:{_GROUP}){{1,400}}))\)/)")
_BELOW = re.compile(rf"/(?=\(((?>(?:{_GROUP}){{1,400}}))\))")
_MIXED = re.compile(r"(?<![\w.,^/])(\d+) *\\[a-z]*frac\{(\d+)\}\{(\d+)\}")


def regrouped(original: str, typed: str, seen: str) -> str | None:
    """In `typed`, every fraction has brackets above and below."""
    for pattern, is_sum in ((_ABOVE, True), (_BELOW, False)):
        kept = {"".join(marks(group)).replace("\ufdd9", "") for group in pattern.findall(seen)}
        for group in pattern.findall(typed):
            terms = marks(group)
            needs_brackets = len(terms) > 1 and (not is_sum or re.search("[-+±]", group))
            if needs_brackets and "".join(terms) not in kept:
                return f'"{group[:80]}" would no longer stand together in its fraction'
    for whole, above, below in _MIXED.findall(original):
        if not re.search(rf"{whole} {above}/{below}(?!\d)", seen):
            return f'"{whole} {above}/{below}" would no longer read as one number'
    return None
