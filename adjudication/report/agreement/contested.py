"""Where first reviewers differed most, and how often a third expert overturned them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import CANNOT_JUDGE, Snapshot, Value
from adjudication.stats.means import Share, shares
from adjudication.stats.ratings import places

MOST_LISTED = 10


@dataclass(frozen=True)
class Hotspot:
    case: str
    differed: int
    compared: int  # one for each question, item and answer with two or more first ratings
    criterion: int | None = None
    text: str = ""  # the criterion's; empty until unblinding


@dataclass(frozen=True)
class Contested:
    overturned: Share  # of the items that a third expert settled
    key_only: bool  # The cases are ranked on the key questions, and not on all.
    cases: tuple[Hotspot, ...]
    cases_differing: int
    criteria: tuple[Hotspot, ...]
    criteria_differing: int


def describe_contested(
    snapshot: Snapshot, units: dict[str, list[Unit]], lost_a_review: set[str]
) -> Contested:
    # Two numbers nearly always differ, and a margin would count its winner again.
    closed = [q for q in snapshot.questions if q.type not in ("text", "number") and not q.margin_of]
    keys = [question for question in closed if question.key]
    cases = _ranked(
        ((unit.item.case, None), list(unit.first.values()))
        for question in keys or closed
        for unit in units[question.name]
    )
    criteria = _criteria(snapshot) if any(q.per_criterion for q in closed) else []
    return Contested(
        overturned=_overturned(snapshot, units, lost_a_review),
        key_only=bool(keys),
        cases=tuple(cases[:MOST_LISTED]),
        cases_differing=len(cases),
        criteria=tuple(criteria[:MOST_LISTED]),
        criteria_differing=len(criteria),
    )


def _criteria(snapshot: Snapshot) -> list[Hotspot]:
    case_of = {item.item: item.case for item in snapshot.items}
    item_of = {row.review: row.item for row in snapshot.reviews if row.purpose == "first"}
    checklists = {row.name for row in snapshot.questions if row.per_criterion and not row.per_step}
    given = defaultdict(list)
    for row in snapshot.ratings:
        if row.question in checklists and row.review in item_of and row.value != CANNOT_JUDGE:
            given[item_of[row.review], row.criterion, row.question, row.target].append(row.value)
    return _ranked(
        (((case_of[item], criterion), values) for (item, criterion, *_), values in given.items()),
        {(row.case, row.number): row.text for row in snapshot.criteria},
    )


def _ranked(
    rated: Iterable[tuple[tuple[str, int | None], list[Value]]],
    texts: dict[tuple[str, int | None], str] | None = None,
) -> list[Hotspot]:
    compared: Counter[tuple[str, int | None]] = Counter()
    differed: Counter[tuple[str, int | None]] = Counter()
    for key, values in rated:
        if len(values) >= 2:
            compared[key] += 1
            if len(set(values)) > 1:
                differed[key] += 1
    order = sorted(differed, key=lambda key: (-differed[key], compared[key], key))
    return [
        Hotspot(key[0], differed[key], compared[key], key[1], (texts or {}).get(key, ""))
        for key in order
    ]


def _overturned(snapshot: Snapshot, units: dict[str, list[Unit]], lost: set[str]) -> Share:
    thirds = {row.item for row in snapshot.reviews if row.purpose == "adjudication"} - lost
    thirds &= {dispute.item for dispute in snapshot.disputes}
    settled = [item for item in snapshot.items if item.item in thirds and item.state == "settled"]
    changed = {
        unit.item.item
        for found in units.values()
        for unit in found
        if unit.item.item in thirds and _overturns(unit)
    }
    groups = places(sorted(item.group for item in settled))
    events, totals = np.zeros((2, len(groups), 1))
    for item in settled:
        events[groups[item.group]] += item.item in changed
        totals[groups[item.group]] += 1
    return shares(events, totals, snapshot.study.bootstrap_seed)[0]


def _overturns(unit: Unit) -> bool:
    """Siding with one of two reviewers who differ breaks a tie, and overturns nothing."""
    if (final := unit.adjudicated_value) is None or not unit.first:
        return False
    given = Counter(unit.first.values())
    commonest, votes = given.most_common(1)[0]
    return final != commonest if 2 * votes > len(unit.first) else final not in given
