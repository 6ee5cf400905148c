"""Walks the two texts mark by mark. Only a logged, harmless removal may explain a difference."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from .. import labels
from ..protected import UNITS, is_negation, is_sign, protected_content
from ..rendering import render
from ..values import Removal, Style
from .marks import marks, spelled_out
from .reading import seen_text, typed_text

_Edit = tuple[tuple[str, ...], tuple[str, ...]]  # The marks taken out, and those put in.

_LOOK_AHEAD = 30
_MACHINERY = re.compile(
    r"(?:https?://|www\.|mailto:|utm_source=)\S+|<[/|｜]?[A-Za-z][A-Za-z_▁]*[|｜]?>"
    r"|:contentReference\S+|\ue200\S+\ue201|\.(?:com|ai)/\S*"
)
_NAME_WITH_VERSION = re.compile(r"[^\W\d_](?:\+|[ _.:/-]?\d[\d_.:/-]*)")


def change_of_meaning(
    original: str, blinded: str, removals: Sequence[Removal], style: Style
) -> str | None:
    """What differs, in plain words, or None if nothing does."""
    for removal in removals:
        if lost := _meaning_in(removal):
            return f'removing "{removal.text[:80]}" would take "{lost}" with it'
    typed = typed_text(original, rows_are_labelled=style == "plain")
    edits = Counter((_uncapitalised(_marks_of(r.text)), _marks_of(r.replacement)) for r in removals)
    return _first_difference(marks(typed), marks(seen_text(render(blinded))), edits)


def _marks_of(text: str) -> tuple[str, ...]:
    return tuple(marks(spelled_out(text)))


def _uncapitalised(taken: Sequence[str]) -> tuple[str, ...]:
    """An earlier removal may have given this one's first word a capital."""
    return (taken[0].lower(), *taken[1:]) if taken else ()


def _meaning_in(removal: Removal) -> str | None:
    if removal.rule == labels.NUMBERING and removal.text == "1.":
        return None
    text = f"{removal.text} {removal.replacement}"
    if removal.rule == labels.STUDY_RULE:
        found = protected_content(text)
        return found[0] if found else None
    text = _MACHINERY.sub(" ", text)
    words = _marks_of(text)
    for word, following in zip(words, (*words[1:], ""), strict=False):
        if is_negation(word) or (word[-1].isnumeric() and following.casefold() in UNITS):
            return word
    if removal.rule in labels.NAMES_THE_SOURCE:
        text = _NAME_WITH_VERSION.sub(" ", text)
    return next((c for c in text if c.isnumeric() or is_sign(c)), None)


def _first_difference(typed: list[str], seen: list[str], edits: Counter[_Edit]) -> str | None:
    if typed == seen:
        return None
    sizes: dict[str, set[tuple[int, int]]] = defaultdict(set)  # Of the edits, by first mark.
    for taken, put in edits:
        if taken:
            sizes[taken[0]].add((len(taken), len(put)))
    longest = max((len(taken) for taken, _ in edits), default=0)

    t = s = settled = 0  # `settled` is where the last edit ended in the typed text.
    edited = False
    while True:
        agreed = _agreement(typed, t, seen, s, len(typed), capital_is_free=edited)
        t, s = t + agreed, s + agreed
        if t == len(typed) and s == len(seen):
            return None
        # A removal may have begun earlier, if it starts like the text that follows it.
        ends = []
        for back in range(t == len(typed), min(longest, t - settled) + 1):
            for taken_size, put_size in sorted(sizes[typed[t - back].lower()]):
                t_end, s_end = t - back + taken_size, s - back + put_size
                edit = _uncapitalised(typed[t - back : t_end]), tuple(seen[s - back : s_end])
                if t <= t_end <= len(typed) and s_end <= len(seen) and edits[edit]:
                    ends.append((t_end, s_end, edit))
        if not ends:
            return _describe(typed, t, seen, s)
        t, s, edit = max(
            ends, key=lambda end: end[0] + _agreement(typed, end[0], seen, end[1], _LOOK_AHEAD)
        )
        edits[edit] -= 1
        settled, edited = t, True


def _agreement(
    typed: list[str], t: int, seen: list[str], s: int, limit: int, capital_is_free: bool = True
) -> int:
    """How many marks agree. The word after a removal may have gained a capital, unless a unit."""
    limit = min(limit, len(typed) - t, len(seen) - s)
    count = 0
    if limit and capital_is_free and typed[t].islower() and typed[t] not in UNITS:
        count = int(seen[s] == typed[t].capitalize())
    while count < limit and typed[t + count] == seen[s + count]:
        count += 1
    return count


def _describe(typed: list[str], t: int, seen: list[str], s: int) -> str:
    def around(sequence: list[str], index: int) -> str:
        return " ".join(sequence[max(index - 3, 0) : index + 4])[:120]

    return f'the original has "{around(typed, t)}" where a reviewer would see "{around(seen, s)}"'
