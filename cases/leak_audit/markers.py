"""Markers that give a system away at a glance. No answer is released before this has looked."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from math import comb

from cases.normalise.markers import markers_in
from cases.normalise.values import Blinded

_HARDLY_ANY = 0.1
_BY_CHANCE = 0.05  # Three answers of three against none of three are just enough.
_FEWEST = 3
_TAG = re.compile(r"<[^>]*>")


@dataclass(frozen=True)
class Telltale:
    marker: str
    own: int
    own_answers: int
    rest: int
    rest_answers: int

    @property
    def message(self) -> str:
        return (
            f"The marker “{self.marker}” stands in {self.own:,} of {self.own_answers:,} answers "
            f"of one system, and in {self.rest:,} of {self.rest_answers:,} others."
        )


def markers_shown(blinded: Blinded, case: str, *, reasoning: bool = False) -> set[str]:
    """In what reviewers see, so Markdown is none. Nor is what the case itself has."""
    found: set[str] = set()
    for part, page in zip(blinded.parts, blinded.html, strict=True):
        if reasoning or part.kind != "reasoning":
            found |= markers_in(html.unescape(_TAG.sub("", page)))
    own = markers_in(case) if found else set()
    return {marker for marker in found if marker.strip("…") not in own}


def telltales(answers: Iterable[tuple[str, Collection[str]]]) -> list[Telltale]:
    """From each answer's system and markers. Two systems may share a vendor's debris."""
    totals: Counter[str] = Counter()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for system, markers in answers:
        totals[system] += 1
        for marker in markers:
            counts[marker][system] += 1
    found = []
    for marker, by_system in sorted(counts.items()):
        marked = [name for name, n in by_system.items() if 2 * n > totals[name]]
        if not marked or len(marked) == len(totals):
            continue
        system = max(marked, key=by_system.__getitem__)
        rest = by_system.total() - sum(by_system[name] for name in marked)
        others = totals.total() - sum(totals[name] for name in marked)
        telltale = Telltale(marker, by_system[system], totals[system], rest, others)
        if telltale.own >= _FEWEST and rest <= _HARDLY_ANY * others and _is_no_chance(telltale):
            found.append(telltale)
    return found


def _is_no_chance(found: Telltale) -> bool:
    """Fisher's exact test, one-sided."""
    marked = found.own + found.rest
    ways = sum(
        comb(found.own_answers, own) * comb(found.rest_answers, marked - own)
        for own in range(found.own, min(marked, found.own_answers) + 1)
    )
    return ways / comb(found.own_answers + found.rest_answers, marked) <= _BY_CHANCE


def holding_back(
    blinded: Blinded, case: str, markers: Collection[str], *, reasoning: bool = False
) -> Blinded:
    """Whichever system wrote it, so that the hold names none."""
    shown = markers_shown(blinded, case, reasoning=reasoning) if markers else set()
    if not (found := shown.intersection(markers)):
        return blinded
    holds = (
        f"It has the marker “{marker}”, which tells systems apart." for marker in sorted(found)
    )
    return replace(blinded, holds=(*blinded.holds, *holds))
