"""Sorts a snapshot's ratings by what they judge, keeping each purpose apart."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter

from adjudication.document.counts import one_each
from adjudication.snapshot.tables import (
    CANNOT_JUDGE,
    FlagRow,
    ItemRow,
    QuestionRow,
    ReviewRow,
    Snapshot,
    Target,
    Value,
    VerdictRow,
)
from annotate.grouping import in_order_of_key

CHOICES_OF_ANSWER = ("answer_1", "answer_2")
_NOBODY: Mapping[str, Value] = {}
# By item, and then by question, target and criterion.
_ByItem = dict[str, dict[tuple[str, Target, int], "Unit"]]


@dataclass(slots=True)
class Unit:
    """One question's ratings of one item's pair, or of one of that item's answers.

    A checklist of criteria has a unit for each. Whoever could not judge has no rating here.
    """

    item: ItemRow
    target: Target
    # The report reads these many times for each unit, so they are worked out once.
    group: str
    answer: str | None
    unanswerable: bool
    # Each of these is keyed by reviewer. Most units have no repeat and no third expert.
    first: dict[str, Value]
    repeat: Mapping[str, Value]
    adjudication: Mapping[str, Value]
    first_left: Mapping[str, str | None]  # of every first review of the item
    criterion: int = 0
    verdict: VerdictRow | None = None
    adjudicated_value: Value | None = None  # the verdict, if a third expert had a part in it
    # Escalating harm from outside the item's own opinions, such as a repeat.
    flags: tuple[int, ...] = ()
    flags_heard: bool = True  # by whoever gave the verdict, if there is one

    @property
    def has_score(self) -> bool:
        return bool(self.first) or self.adjudicated_value is not None

    @property
    def key(self) -> tuple[str, Target, int]:
        """What tells it from its question's other units."""
        return self.item.item, self.target, self.criterion


@dataclass(frozen=True)
class Scoring:
    """One question's units, with all else that a figure by system needs."""

    question: QuestionRow
    units: list[Unit]
    systems: dict[str, str]  # by answer
    seed: int

    @classmethod
    def of(cls, snapshot: Snapshot, question: QuestionRow, units: list[Unit]) -> "Scoring":
        return cls(question, units, snapshot.systems_by_answer, snapshot.study.bootstrap_seed)

    @cached_property
    def names(self) -> list[str]:
        return sorted(set(self.systems.values()))

    @property
    def answerable(self) -> "Scoring":
        return replace(self, units=[unit for unit in self.units if not unit.unanswerable])


def units_by_question(snapshot: Snapshot) -> dict[str, list[Unit]]:
    by_item = _rated(snapshot)
    _add_flags(snapshot, by_item)
    for verdict in snapshot.verdicts:
        key = verdict.question, verdict.target, verdict.criterion or 0
        if unit := by_item[verdict.item].get(key):
            # A third expert who could not judge overrules nobody.
            unjudged = verdict.value == CANNOT_JUDGE
            unit.verdict = replace(verdict, value=None) if unjudged else verdict
            unit.adjudicated_value = _adjudicated_value(unit, unit.verdict)
    units: dict[str, list[Unit]] = {question.name: [] for question in snapshot.questions}
    for item in sorted(by_item):
        for key, unit in sorted(by_item[item].items()):
            units[key[0]].append(unit)
    return units


def by_group(units: Iterable[Unit]) -> list[list[Unit]]:
    return in_order_of_key((unit.group, unit) for unit in units)


def as_cases(units: Iterable[Unit]) -> Iterator[str]:
    """What a count of "cases" among these units counts."""
    return one_each((unit.group, unit.item.case) for unit in units)


def _rated(snapshot: Snapshot) -> _ByItem:
    items = {item.item: item for item in snapshot.items}
    reviews = {review.review: review for review in snapshot.reviews}
    lefts: dict[str, dict[str, str | None]] = defaultdict(dict)
    by_item: _ByItem = defaultdict(dict)
    for name, ratings in groupby(snapshot.ratings, attrgetter("review")):
        review = reviews[name]
        item, units, left = items[review.item], by_item[review.item], lefts[review.item]
        if review.purpose == "first":
            left[review.reviewer] = review.left
        for rating in ratings:
            if rating.value == CANNOT_JUDGE:
                continue
            key = rating.question, rating.target, rating.criterion or 0
            if (unit := units.get(key)) is None:
                unit = units[key] = _unrated(item, rating.target, key[2], left)
            match review.purpose:
                case "first":
                    unit.first[review.reviewer] = rating.value
                case "repeat" if not review.imported:  # Only those that flag harm are imported.
                    unit.repeat = {**unit.repeat, review.reviewer: rating.value}
                case "adjudication":
                    unit.adjudication = {**unit.adjudication, review.reviewer: rating.value}
    return by_item


def flags_of(snapshot: Snapshot) -> list[FlagRow]:
    """Escalating harm that is in none of an item's own opinions."""
    repeats = (row for row in snapshot.reviews if row.purpose in ("repeat", "second"))
    return [*flags_among(snapshot, repeats), *snapshot.late_flags]


def flags_among(snapshot: Snapshot, reviews: Iterable[ReviewRow]) -> list[FlagRow]:
    levels = {q.name: q.escalate_from for q in snapshot.questions if q.escalate_from is not None}
    chosen = {row.review: row for row in reviews} if levels else {}
    return [
        FlagRow(review.item, review.reviewer, row.question, row.target, row.value, row.criterion)
        for row in (snapshot.ratings if chosen else ())
        if row.question in levels and (review := chosen.get(row.review))
        if isinstance(row.value, int) and row.value >= levels[row.question]
    ]


def _add_flags(snapshot: Snapshot, by_item: _ByItem) -> None:
    items = {item.item: item for item in snapshot.items}
    for flag in flags_of(snapshot):
        key = flag.question, flag.target, flag.criterion or 0
        blank = _unrated(items[flag.item], flag.target, key[2], {})
        unit = by_item[flag.item].setdefault(key, blank)
        unit.flags = (*unit.flags, flag.value)
        unit.flags_heard = snapshot.settled_by > 1


def _unrated(item: ItemRow, target: Target, criterion: int, left: Mapping[str, str | None]) -> Unit:
    answer, unanswerable = item.answer(target), item.state == "unanswerable"
    return Unit(
        item, target, item.group, answer, unanswerable, {}, _NOBODY, _NOBODY, left, criterion
    )


def _adjudicated_value(unit: Unit, verdict: VerdictRow) -> Value | None:
    if unit.unanswerable:
        return None
    value = verdict.value
    if verdict.method == "majority" and unit.adjudication:
        # Called for another question, they may have been outvoted by first reviews alone.
        settled_already = 2 * sum(v == value for v in unit.first.values()) > len(unit.first)
        return value if value in unit.adjudication.values() or not settled_already else None
    return value if verdict.method == "adjudication" else None
