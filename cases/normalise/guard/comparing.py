"""Walks the two texts mark by mark. Only a logged, harmless removal may explain a difference."""

import re
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from .. import labels
from ..citations import VENDOR_MARK
from ..protected import UNITS, is_negation, is_sign, protected_content
from ..rendering import render
from ..scope import LETTER
from ..values import Removal, Style
from .marks import marks, spelled_out
from .quotients import regrouped
from .reading import START, seen_text, typed_text

_Edit = tuple[tuple[str, ...], tuple[str, ...]]  # The marks taken out, and those put in.
_Stretch = tuple[int, int, int]  # Where the two texts agree: a place in each, and a length.

_LOOK_AHEAD = 30
_MACHINERY = re.compile(
    r"(?:https?://|www\.|mailto:|utm_source=)\S+|<[/|｜]?[A-Za-z][A-Za-z_▁]*[|｜]?>|<unused\d+>"
    r"|†.*|\.(?:com|ai)/\S*"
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
    seen = seen_text(render(blinded), flattened=style == "plain" and START in typed)
    if style == "plain" and "(a)" in seen:  # They may stand for bullets.
        typed, seen = LETTER.sub(" ", typed), LETTER.sub(" ", seen)
    (typed_marks, starts), (seen_marks, pauses) = _with_starts(typed), _with_starts(seen)
    stretches: list[_Stretch] = []
    if difference := _first_difference(typed_marks, seen_marks, edits, stretches):
        return difference
    for t, s, length in stretches:
        for start in starts[bisect(starts, t) : bisect_left(starts, t + length)]:
            if pauses[bisect_left(pauses, s + start - t)] != s + start - t:
                opening = " ".join(typed_marks[start : start + 4])[:120]
                return f'the row or list item "{opening}" would run into the one before it'
    return regrouped(original, typed, seen) if "frac" in original else None


def _with_starts(text: str) -> tuple[list[str], list[int]]:
    """Its marks, and the places among them where a row or item starts, or the text ends."""
    found: list[str] = []
    starts = []
    for piece in " ".join(marks(text)).split(START):
        found += piece.split()
        starts.append(len(found))
    return found, starts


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
    text = _MACHINERY.sub(" ", VENDOR_MARK.sub(" ", text))
    words = _marks_of(text)
    for word, following in zip(words, (*words[1:], ""), strict=False):
        if is_negation(word) or (word[-1].isnumeric() and following.casefold() in UNITS):
            return word
    if removal.rule in labels.NAMES_THE_SOURCE:
        text = _NAME_WITH_VERSION.sub(" ", text)
    return next((c for c in text if c.isnumeric() or is_sign(c)), None)


def _first_difference(
    typed: list[str], seen: list[str], edits: Counter[_Edit], stretches: list[_Stretch]
) -> str | None:
    if typed == seen:
        stretches.append((0, 0, len(typed)))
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
        stretches.append((t, s, agreed))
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
        begun, s_begun, _ = stretches[-1]
        stretches[-1] = begun, s_begun, t - len(edit[0]) - begun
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
