"""Sorts a snapshot's ratings by what they judge, keeping each purpose apart."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from adjudication.snapshot.tables import (
    CANNOT_JUDGE,
    ItemRow,
    ReviewRow,
    Snapshot,
    Target,
    Value,
    VerdictRow,
)

CHOICES_OF_ANSWER = ("answer_1", "answer_2")


@dataclass
class Unit:
    """One question's ratings of one item's pair, or of one of that item's answers.

    A checklist of criteria has a unit for each. Whoever could not judge has no rating here.
    """

    item: ItemRow
    target: Target
    # Each of these is keyed by reviewer.
    first: dict[str, Value] = field(default_factory=dict)
    repeat: dict[str, Value] = field(default_factory=dict)
    adjudication: dict[str, Value] = field(default_factory=dict)
    first_left: dict[str, str | None] = field(default_factory=dict)
    verdict: VerdictRow | None = None

    @property
    def answer(self) -> str | None:
        return answer_of(self.item, self.target)

    @property
    def unanswerable(self) -> bool:
        return self.item.state == "unanswerable"

    @property
    def adjudicated_value(self) -> Value | None:
        """The verdict, if a third expert had a part in it."""
        if self.verdict is None or self.unanswerable:
            return None
        value = self.verdict.value
        if self.verdict.method == "majority" and self.adjudication:
            # Called for another question, they may have been outvoted by first reviews alone.
            settled_already = 2 * sum(v == value for v in self.first.values()) > len(self.first)
            return value if value in self.adjudication.values() or not settled_already else None
        return value if self.verdict.method == "adjudication" else None


def answer_of(item: ItemRow, target: Value) -> str | None:
    return (
        item.answer_1 if target == "answer_1" else item.answer_2 if target == "answer_2" else None
    )


def units_by_question(snapshot: Snapshot) -> dict[str, list[Unit]]:
    items = {item.item: item for item in snapshot.items}
    reviews = {review.review: review for review in snapshot.reviews}
    units: dict[str, dict[tuple[str, Target, int], Unit]] = {
        question.name: {} for question in snapshot.questions
    }
    for rating in snapshot.ratings:
        if rating.value == CANNOT_JUDGE:
            continue
        review = reviews[rating.review]
        key = review.item, rating.target, rating.criterion or 0
        if key not in units[rating.question]:
            units[rating.question][key] = Unit(items[review.item], rating.target)
        _add_rating(units[rating.question][key], review, rating.value)
    for verdict in snapshot.verdicts:
        if unit := units[verdict.question].get(
            (verdict.item, verdict.target, verdict.criterion or 0)
        ):
            # A third expert who could not judge overrules nobody.
            unit.verdict = (
                replace(verdict, value=None) if verdict.value == CANNOT_JUDGE else verdict
            )
    return {name: [found[key] for key in sorted(found)] for name, found in units.items()}


def by_group(units: Iterable[Unit]) -> list[list[Unit]]:
    """In the order of the groups' ids, so that a seed draws the same groups every time."""
    groups = defaultdict(list)
    for unit in units:
        groups[unit.item.group].append(unit)
    return [groups[group] for group in sorted(groups)]


def systems_by_answer(snapshot: Snapshot) -> dict[str, str]:
    """Empty while systems are not shown."""
    if snapshot.study.systems_shown == "none":
        return {}
    return {row.answer: row.system for row in snapshot.answers if row.system is not None}


def _add_rating(unit: Unit, review: ReviewRow, value: Value) -> None:
    match review.purpose:
        case "first":
            unit.first[review.reviewer] = value
            unit.first_left[review.reviewer] = review.left
        case "repeat":
            unit.repeat[review.reviewer] = value
        case "adjudication":
            unit.adjudication[review.reviewer] = value
