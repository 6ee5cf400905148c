"""Finding in a chart what was ordered. A result is the chart's own text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

from cases.material.chart import Chart, Entry
from reviews.encounters import vocabulary
from reviews.encounters.vocabulary import BLOOD, BROAD, EXAMINATION, SIDES, SITES, Words, words_of

_BETWEEN_TESTS = re.compile(r"[,;+&\n]|\s(?:and|plus)\s", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Result:
    status: Literal["observed", "simulated", "unobtainable", "vague"]
    text: str = ""
    heading: str = ""  # under which the chart has it
    is_examination: bool = False


VAGUE = Result("vague")


@dataclass(frozen=True)
class _Held:
    entry: Entry
    is_examination: bool

    @cached_property
    def named(self) -> Words:
        return frozenset().union(*map(words_of, self.entry.names))

    @cached_property
    def words(self) -> Words:
        """With what goes without saying: a test is of blood, unless it names another specimen."""
        if self.is_examination:
            return self.named | {EXAMINATION}
        if self.named & vocabulary.SPECIMENS:
            return self.named
        return self.named | {BLOOD} | vocabulary.panels_with(self.named)


def key_of(order: str) -> str:
    """Equal for two spellings of one order."""
    return " ".join(sorted(words_of(order) - {BLOOD}))


def look_up(order: str, chart: Chart, opening: str) -> Result | None:
    """None if the words find nothing, though a model may yet."""
    # "Electromyography (EMG)" says one thing twice, and "MRI (brain)" does not.
    wordings = map(words_of, (order, _REMARK.sub("", order)))
    plainer = (asked for words in wordings for asked in (words, words - vocabulary.MANNERS))
    for asked in dict.fromkeys(plainer):
        if found := _matching(asked, _held(chart), words_of(opening)):
            return _observed(found)
    return VAGUE if words_of(order) - SIDES <= BROAD or _names_several(order) else None


def lacking(order: str) -> Result:
    return Result("unobtainable", is_examination=is_at_the_bedside(order))


def is_at_the_bedside(order: str) -> bool:
    words = words_of(order)
    return bool(words & vocabulary.AT_THE_BEDSIDE) and not words & {*vocabulary.SPECIMENS, BLOOD}


def capitalised(order: str) -> str:
    return order[0].upper() + order[1:].rstrip(".")


def menu(chart: Chart) -> dict[str, Result]:
    """All that a model may take an order for, by name. A heading such as "Imaging" is no test."""
    under: dict[tuple[bool, tuple[str, ...]], list[_Held]] = {}
    for held in _held(chart):
        for names in _headings(held):
            under.setdefault((held.is_examination, names), []).append(held)
    return {", ".join(names): _observed(found) for (_, names), found in under.items()}


def _headings(held: _Held) -> Iterator[tuple[str, ...]]:
    names = held.entry.names
    for at, name in enumerate(names):
        if _is_specific(name) and not (words_of(name) <= BROAD and held.named & SITES):
            yield names[: at + 1]


def _is_specific(name: str) -> bool:
    return bool(words_of(name) - {BLOOD, EXAMINATION})


def _held(chart: Chart) -> list[_Held]:
    return [*(_Held(e, True) for e in chart.examination), *(_Held(e, False) for e in chart.tests)]


def _matching(asked: Words, chart: Sequence[_Held], in_opening: Words) -> list[_Held]:
    if asked - SIDES <= BROAD:  # "Biopsy" must not reveal where one was taken.
        unplaced = (held for held in chart if asked - {BLOOD} and not held.named & SITES)
        return [held for held in unplaced if asked == words_of(held.entry.names[0])]
    if asked <= SITES | SIDES:
        asked |= {EXAMINATION}
    found = [held for held in chart if _answers(asked, held, in_opening)]
    return [held for held in found if held.is_examination] or found


def _answers(asked: Words, held: _Held, in_opening: Words) -> bool:
    if not asked - SITES - SIDES <= held.words:
        return False
    if asked <= vocabulary.USUALLY_OF_BLOOD and held.named & vocabulary.SPECIMENS:
        return False  # Glucose in the urine is not what "glucose" asks for.
    if (sides := held.named & SIDES) and asked & SIDES and not asked & sides:
        return False
    if not (sites := asked & SITES) or vocabulary.in_view(asked) & held.named:
        return True
    # An entry that names no site is of the one that the case is about.
    is_placed = held.is_examination or held.named & SITES
    return not is_placed and bool(sites & (in_opening | words_of(held.entry.text)))


def _names_several(order: str) -> bool:
    pieces = (words_of(piece) - SITES - SIDES for piece in _BETWEEN_TESTS.split(order))
    return len({piece for piece in pieces if piece}) > 1


def _observed(found: Sequence[_Held]) -> Result:
    paths = [held.entry.names for held in found]
    levels = zip(*paths, strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    lines = [
        f"- {', '.join(rest)}: {held.entry.text}" if rest else held.entry.text
        for held in found
        for rest in [held.entry.names[len(shared) :]]
    ]
    heading = ", ".join(filter(_is_specific, shared))
    return Result("observed", "\n".join(lines), heading, found[0].is_examination)
