"""Answers that suggest a fault in collection: empty, cut off, refused, or the same twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from .values import AuditWarning, Sample

_EXAMPLES = 5
_REFUSAL = re.compile(
    r"\bI(?: can ?not| can't| won't|(?: am|'m) (?:unable|not able) to| must decline to) "
    r"(?:help|assist|answer|provide|give|offer|comply|fulfill?|do that|diagnose)"
    r"|\bno puedo (?:ayudar|responder|proporcionar|dar|ofrecer)"
    r"|\bnão posso (?:ajudar|responder|fornecer|dar|oferecer)",
    re.IGNORECASE,
)
_LAST_WORD_NEEDS_MORE = re.compile(
    r"(?:,|\(|\b(?:and|or|the|an?|of|to|with|for|y|el|la|de|con|que|com|para))\Z"
)
_LIST_ITEM = re.compile(r"\s*(?:[-*+•|#]|\+?\d+[.)])")


def collection_faults(samples: Sequence[Sample]) -> Iterator[AuditWarning]:
    totals = Counter(sample.system for sample in samples)
    cases: dict[tuple[str, Literal["empty", "cut_off", "refused"]], list[str]] = defaultdict(list)
    for sample in samples:
        text = sample.original.strip()
        if not text:
            cases[sample.system, "empty"].append(sample.case)
        elif _is_refusal(text):
            cases[sample.system, "refused"].append(sample.case)
        elif _is_cut_off(text):
            cases[sample.system, "cut_off"].append(sample.case)
    for (system, kind), found in sorted(cases.items()):
        label = {"empty": "Empty", "cut_off": "Apparently cut off", "refused": "Apparently refused"}
        message = f"{label[kind]}: {len(found)} of {totals[system]} answers from {system}."
        yield AuditWarning(kind, (system,), len(found), _first(found), message)
    yield from _identical_systems(samples)


def _is_refusal(text: str) -> bool:
    """A disclaimer followed by a full answer is not a refusal."""
    return len(text.split()) <= 80 and bool(_REFUSAL.search(text[:250].replace("’", "'")))


def _is_cut_off(text: str) -> bool:
    if text.count("```") % 2 or text.count("<think>") > text.count("</think>"):
        return True
    last_line = text.rpartition("\n")[2]
    if _LAST_WORD_NEEDS_MORE.search(last_line[-20:]):
        return len(text.split()) > 3
    # Short answers, list items and links often end without a full stop; prose seldom does.
    words = last_line.split()
    return (
        last_line[-1].isalpha()
        and len(words) >= 8
        and "/" not in words[-1]
        and ". " in text
        and not _LIST_ITEM.match(last_line)
    )


def _identical_systems(samples: Sequence[Sample]) -> Iterator[AuditWarning]:
    authors: dict[tuple[str, str], set[str]] = defaultdict(set)
    answered: dict[str, set[str]] = defaultdict(set)
    for sample in samples:
        if text := " ".join(sample.original.split()):
            authors[sample.case, text].add(sample.system)
            answered[sample.system].add(sample.case)
    same: dict[tuple[str, str], set[str]] = defaultdict(set)
    for (case, _), systems in authors.items():
        for pair in combinations(sorted(systems), 2):
            same[pair].add(case)
    for (first, second), cases in sorted(same.items()):
        shared = len(answered[first] & answered[second])
        if 2 * len(cases) >= shared:
            message = (
                f"{first} and {second} gave identical answers to {len(cases)} of the {shared} "
                "cases that both answered. Check that they are different systems."
            )
            yield AuditWarning(
                "identical", (first, second), len(cases), _first(list(cases)), message
            )


def _first(cases: list[str]) -> tuple[str, ...]:
    return tuple(sorted(set(cases))[:_EXAMPLES])
