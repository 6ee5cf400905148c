"""Paragraph breaks from the words alone: length sets their number, and wording their places."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from .blocks import STRIKE
from .direction import END_OF_ISOLATE, ISOLATES, MARKS
from .scope import LETTER

LINE_BREAK = "\ufdda"  # Among the words, it stands for one that must stay.
WORDS_PER_PARAGRAPH = 25

# What a break costs, beside the square of how far each paragraph is from the usual length.
_BEFORE_TOPIC, _BEFORE_STEP, _BEFORE_LABEL, _BEFORE_SENTENCE, _IN_SENTENCE = -7, -6, -3, 0, 5
_SECTION = 1200  # Words that are shared out at once, since the work grows with their square.
_PATHS = 6  # That are followed at once.
_STEP = re.compile(r"\(\d+\)")
_FIRST = (["(1)"], ["(a)"])
_ENDS = frozenset(".!?;\"')؟。！？" + MARKS)
_ENDS_SENTENCE = re.compile(rf"[.!?؟。！？][\"')]{{0,2}}[{MARKS}]*\Z")
_ABBREVIATION = re.compile(r"\(?(?:(?:[^\W\d]\.)+|(?:Dra?|Mrs?|Ms|Prof|St|vs|al|approx|No|Fig)\.)")
_NUMBER = re.compile(r"\d+\.")


@lru_cache(maxsize=1)  # The pass that shows a text to be stable has the same words.
def paragraphs(text: str) -> tuple[str, ...]:
    return tuple(_paragraphs(text.split()))


def _paragraphs(words: list[str]) -> Iterator[str]:
    places = dict(_places(words))
    edges = [0]
    for place, cost in places.items():
        overdue = place - edges[-1] - _SECTION
        if overdue > (0 if cost < _BEFORE_SENTENCE else 100) and len(words) - place > _SECTION / 4:
            edges.append(place)
    for start, end in pairwise([*edges, len(words)]):
        inside = {place: cost for place, cost in places.items() if start < place < end}
        for first, last in pairwise(_breaks(start, end, inside)):
            yield " ".join(words[first:last]).replace(f" {LINE_BREAK} ", "\n")


def _breaks(start: int, end: int, costs: dict[int, int]) -> list[int]:
    """The cheapest choice of just as many breaks as the length calls for."""
    count = min(round((end - start) / WORDS_PER_PARAGRAPH), len(costs) + 1)
    if count <= 1:
        return [start, end]
    if count == len(costs) + 1:
        return [start, *costs, end]
    usual = (end - start) / count
    places = [start, *costs, end]
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0, (start,))}  # By index in `places`.
    for made in range(1, count + 1):
        last = len(places) - 1 - (count - made)
        reached: dict[int, tuple[float, tuple[int, ...]]] = {}
        for index, (so_far, path) in best.items():
            for to in range(last if made == count else index + 1, last + 1):
                place = places[to]
                size = (place - places[index]) / usual
                total = so_far + (size - 1) ** 2 + 0.3 / size + costs.get(place, 0)
                if to not in reached or total < reached[to][0]:
                    reached[to] = total, (*path, place)
                if size > 3.5:
                    break
        # Only paths that keep near the even pace are followed.
        pace = start + made * usual
        best = {
            to: reached[to]
            for to in sorted(reached, key=lambda to: abs(places[to] - pace))[:_PATHS]
        }
    return list(best[len(places) - 1][1])


def _places(words: list[str]) -> Iterator[tuple[int, int]]:
    """Each word that may open a paragraph, and the cost."""
    text = "".join(words)
    has_spans = STRIKE in text or END_OF_ISOLATE in text
    struck, isolates = False, 0
    for index, word in enumerate(words[:-1], start=1):
        if has_spans:
            struck ^= word.count(STRIKE) % 2 == 1
            isolates += sum(map(word.count, ISOLATES)) - word.count(END_OF_ISOLATE)
        if word[-1] not in _ENDS or struck or isolates > 0:
            continue
        opening = words[index]
        ends_sentence = _ENDS_SENTENCE.search(word[-6:])
        if not (ends_sentence or word[-1] == ";") or opening == LINE_BREAK:
            continue
        if _STEP.fullmatch(opening):
            yield index, _BEFORE_STEP
        elif LETTER.fullmatch(opening):  # It is best kept with its lead-in.
            yield index, _IN_SENTENCE
        elif not (opening[0].isalpha() or opening[0] in '"(¿¡' + ISOLATES):
            continue
        elif not ends_sentence or opening[0].islower():
            if not ends_sentence or len(word) > 8:  # Not in "1 tab. twice a day".
                yield index, _IN_SENTENCE
        elif not _ABBREVIATION.fullmatch(word) and not _is_numbering(words, index - 1):
            yield index, _cost_before(words, index)


def _is_numbering(words: list[str], at: int) -> bool:
    return _NUMBER.fullmatch(words[at]) is not None and (not at or words[at - 1][-1] in ".:;")


def _cost_before(words: list[str], index: int) -> int:
    """A sentence that opens "Dose: ..." starts a topic, above all if a list or a row follows."""
    colons = 0
    for at, word in enumerate(words[index : index + 30], start=index):
        if word[-1] == ":":
            colons += 2 if words[at + 1 : at + 2] in _FIRST else at - index < 8 + 4 * colons
        elif word[-1] == ";" and colons:
            return _BEFORE_TOPIC
        elif word[-1] in ".;!?":
            break
    return (_BEFORE_SENTENCE, _BEFORE_LABEL, _BEFORE_TOPIC)[min(colons, 2)]
