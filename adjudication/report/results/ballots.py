"""Each first vote as the two systems met it, to find the cases behind a count of votes."""

from collections.abc import Iterator
from functools import cached_property

from adjudication.document.counts import one_each
from adjudication.report.ratings.units import CHOICES_OF_ANSWER, Scoring
from adjudication.snapshot.tables import ItemRow, QuestionRow, Value
from annotate.grouping import grouped

OUTCOMES = 1.0, 0.5, 0.0  # a win, a tie and a loss


def points(question: QuestionRow, vote: Value, target: str) -> float:
    """What a vote gives one of the two answers: 1 for a win, a half for a tie, 0 for a loss."""
    if vote not in CHOICES_OF_ANSWER:
        return 0.5
    return float((vote == target) != (question.favourable == "low"))


class Ballots:
    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring

    def cases(self, system: str, outcome: float | None = None, rival: str = "") -> Iterator[str]:
        """Of that system's votes: all, or those with an outcome, or against one rival."""
        for other in [rival] if rival else self._scoring.names:
            for each in OUTCOMES if outcome is None else [outcome]:
                yield from (item.case for item in self._items.get((system, other, each), ()))

    def every_vote(self) -> Iterator[str]:
        for (system, rival, _), items in self._items.items():
            yield from (item.case for item in items if system < rival)

    def groups(self, *systems: str) -> Iterator[str]:
        """The cases with a vote on any of them."""
        own = (items for (system, *_), items in self._items.items() if system in systems)
        yield from one_each((item.group, item.case) for items in own for item in items)

    @cached_property
    def _items(self) -> dict[tuple[str, str, float], list[ItemRow]]:
        """By a system, its rival, and what the vote gave it."""
        return grouped(self._both_sides())

    def _both_sides(self) -> Iterator[tuple[tuple[str, str, float], ItemRow]]:
        question, systems = self._scoring.question, self._scoring.systems
        for unit in self._scoring.units:
            one, two = systems[unit.item.answer_1], systems.get(unit.item.answer_2 or "")
            for vote in unit.first.values() if two and one != two else ():
                won = points(question, vote, "answer_1")
                yield (one, two or "", won), unit.item
                yield (two or "", one, 1 - won), unit.item
