"""An original beside its blinded text, with what differs marked."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

_TOKEN = re.compile(r"\w+\s*|[^\w\s]\s*|\s+")
_EXACT_UP_TO = 3_000  # tokens; beyond that, matching every common word takes too long


@dataclass(frozen=True)
class Span:
    text: str
    changed: bool


def mark_changes(original: str, blinded: str) -> tuple[list[Span], list[Span]]:
    old, new = _TOKEN.findall(original), _TOKEN.findall(blinded)
    matcher = SequenceMatcher(
        a=[token.strip() for token in old],
        b=[token.strip() for token in new],
        autojunk=len(old) > _EXACT_UP_TO,
    )
    steps = matcher.get_opcodes()
    return (
        [Span("".join(old[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j],
        [Span("".join(new[i:j]), step != "equal") for step, _, _, i, j in steps if i < j],
    )
