"""Finding in a chart what was ordered. A result is the chart's own text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Literal

from cases.material.chart import Chart, Entry
from reviews.encounters import vocabulary
from reviews.encounters.vocabulary import (
    BLOOD,
    BROAD,
    EXAMINATION,
    MANNERS,
    SIDES,
    SITES,
    SPECIMENS,
    Words,
    words_of,
)

_BETWEEN_TESTS = re.compile(r"[,;+&\n]|\s(?:and|plus)\s", re.IGNORECASE)
_REMARK = re.compile(r"\([^()]*\)")
_TITLE_CASE = re.compile(r"\b[A-Z][a-z]+\b")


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
        of_blood = () if self.named & SPECIMENS else (BLOOD,)
        return self.named.union(of_blood, vocabulary.implied_by(self.named))


def key_of(order: str) -> str:
    """Equal for two spellings of one order."""
    words = _asked_in(order)
    return " ".join(sorted(words if words & SPECIMENS else words - {BLOOD}))


def _asked_in(order: str) -> Words:
    words = vocabulary.without_generalities(words_of(order))
    return words - {EXAMINATION} if words & vocabulary.NEVER_AT_THE_BEDSIDE else words


def look_up(order: str, chart: Chart, opening: str) -> Result | None:
    """None if the words find nothing, though a model may yet."""
    # "Electromyography (EMG)" says one thing twice, and "MRI (brain)" does not.
    whole, in_opening = _asked_in(order), words_of(opening)
    wordings = whole, _asked_in(_REMARK.sub("", order))
    plainer = dict.fromkeys(asked for words in wordings for asked in (words, words - MANNERS))
    possible = [held for held in _held(chart) if not _are_rivals(whole, held.words)]
    for seek in (_matching, _in_a_panel, _examined):
        for asked in plainer:
            if found := seek(asked, possible, in_opening):
                return _observed(found)
    if _is_broad(whole) or _names_several(order):
        return VAGUE
    found = _matching(vocabulary.plain_image(whole), possible, in_opening)
    return _observed(found) if found else None


def _is_broad(asked: Words) -> bool:
    return asked - SIDES - MANNERS <= BROAD


def _are_rivals(one: Words, other: Words) -> bool:
    kinds = ((one & kind, other & kind) for kind in vocabulary.RIVALS)
    return any(ours and theirs and not ours & theirs for ours, theirs in kinds)


def own_names(result: Result) -> list[str]:
    """Its heading's, from the last. In urine, "Sodium" is not the test that has that name."""
    specimens = words_of(result.heading) & SPECIMENS
    names = reversed(result.heading.split(", "))
    return [name for name in names if name and words_of(name) & SPECIMENS == specimens]


def lacking(order: str) -> Result:
    return Result("unobtainable", is_examination=is_at_the_bedside(order))


def is_at_the_bedside(order: str) -> bool:
    words = words_of(order)
    return bool(words & vocabulary.AT_THE_BEDSIDE) and not words & vocabulary.NEVER_AT_THE_BEDSIDE


def capitalised(order: str) -> str:
    """Models write titles and emphasis, and people do not."""
    plain = _TITLE_CASE.sub(lambda word: word[0].lower(), order.replace("**", "")).strip("`. ")
    return plain[:1].upper() + plain[1:] or order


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
    if asked <= SPECIMENS:  # A urinalysis does not bring the urine culture beside it.
        found = [held for held in found if asked in map(words_of, held.entry.names)] or found
    return [held for held in found if held.is_examination] or found


def _answers(asked: Words, held: _Held, in_opening: Words) -> bool:
    if not asked - SITES - SIDES <= held.words:
        return False
    if asked <= vocabulary.USUALLY_OF_BLOOD and held.named & SPECIMENS:
        return False  # Glucose in the urine is not what "glucose" asks for.
    if not (sites := asked & SITES) or vocabulary.in_view(asked) & held.named:
        return True
    # An entry that names no site is of the one that the case is about.
    is_placed = held.is_examination or held.named & SITES
    about = in_opening | words_of(held.entry.text)
    return not is_placed and bool(sites & about) and not _are_rivals(asked & SIDES, about)


def _in_a_panel(asked: Words, chart: Sequence[_Held], in_opening: Words) -> list[_Held]:
    """Urea and creatinine are one order, and "Electrolytes: normal" answers one for sodium."""
    if not ((asked := asked - {BLOOD}) and vocabulary.of_one_panel(asked)):
        return []
    panels = vocabulary.implied_by(asked)
    of_blood = (held for held in chart if BLOOD in held.words)
    return [h for h in of_blood if asked & h.named or panels & words_of(h.entry.names[-1])]


def _examined(asked: Words, chart: Sequence[_Held], in_opening: Words) -> list[_Held]:
    """Findings are filed loosely: the knee under the leg, and a sign under "Special tests"."""
    sought = asked - SIDES - {EXAMINATION}
    is_a_sign = len(sought) > 1 or asked & vocabulary.AT_THE_BEDSIDE or sought <= SITES
    if not (sought and is_a_sign) or asked & vocabulary.NEVER_AT_THE_BEDSIDE:
        return []
    findings = [held for held in chart if held.is_examination]
    found = [held for held in findings if sought <= held.named | words_of(held.entry.text)]
    if not sought <= SITES:
        return found
    regions = vocabulary.examined_with(sought)
    # "Musculoskeletal" is of the part that the case is about.
    regions -= set() if found or sought & {"joint", *in_opening} else {"musculoskeletal"}
    around = [held for held in findings if held.named & regions]
    if "joint" not in sought:
        around = [held for held in around if held.named & SITES <= regions | sought]
    return [held for held in findings if held in around or held in found]


def _names_several(order: str) -> bool:
    tests = words_of(order) - SITES - SIDES - MANNERS
    pieces = {words_of(piece) & tests for piece in _BETWEEN_TESTS.split(order)}
    # "Stool ova and parasites" has one name across its pieces.
    is_one_name = not all(words_of(p) <= words_of(order) for p in _BETWEEN_TESTS.split(order))
    return len(pieces - {frozenset()}) > 1 and not is_one_name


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
