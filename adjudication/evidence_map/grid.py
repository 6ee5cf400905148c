"""Purposes against snapshots. Nothing here adds, averages or ranks across studies."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from adjudication.evidence_map.versions import Result, Version, lines_of
from annotate.grouping import grouped
from reviews.protocol.cards import CATEGORIES

Status = Literal["tested", "out_of_date", "untested"]


@dataclass(frozen=True)
class MapCell:
    purpose: str
    status: Status
    results: tuple[Result, ...] = ()  # the newest first
    tested_as: Version | None = None  # the older snapshot whose results these are


@dataclass(frozen=True)
class EvidenceMap:
    purposes: tuple[str, ...]  # A blank one, the last, is for studies that state none.
    rows: tuple[tuple[Version, tuple[MapCell, ...]], ...]


def map_of(results: Iterable[Result]) -> EvidenceMap:
    versions = [each for line in lines_of(results) for each in line if each.results]
    stated = sorted({result.study.purpose for each in versions for result in each.results})
    spellings = {purpose.casefold(): purpose for purpose in reversed(stated)}
    own = sorted({*spellings.values()} - {*CATEGORIES, ""}, key=str.casefold)
    purposes = (*CATEGORIES, *own, *[""] * ("" in stated))
    tested = {
        each: grouped((spellings[r.study.purpose.casefold()], r) for r in each.results)
        for each in versions
    }

    def cells(version: Version) -> Iterator[MapCell]:
        earlier = [each for each in version.earlier() if each in tested]
        for purpose in purposes:
            # Two studies that state no purpose need not have the same one.
            older = (each for each in earlier if purpose and purpose in tested[each])
            if purpose in tested[version]:
                yield MapCell(purpose, "tested", tuple(tested[version][purpose]))
            elif nearest := next(older, None):
                yield MapCell(purpose, "out_of_date", tuple(tested[nearest][purpose]), nearest)
            else:
                yield MapCell(purpose, "untested")

    return EvidenceMap(purposes, tuple((each, tuple(cells(each))) for each in versions))
