"""What a pilot's key holder said, apart from the blind reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.units import Unit, units_by_question
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.ranks import Results
from adjudication.snapshot.grades import with_grades
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.means import Share, shares


@dataclass(frozen=True)
class UnblindedQuestion:
    name: str
    same_response: Share  # of the pairings of their response with a first review's
    results: Results | None  # from their reviews alone; it ranks nothing


@dataclass(frozen=True)
class Unblinded:
    reviews: int
    questions: tuple[UnblindedQuestion, ...]
    flagged: int  # items on which they rated escalating harm


def describe_unblinded(
    whole: Snapshot, blind: dict[str, list[Unit]], reported: Sequence[QuestionReport]
) -> Unblinded | None:
    """`whole` is the snapshot as it was taken; the others are of the main report."""
    excluded = whole.excluded
    reviews = {row.review: row for row in whole.unblinded_reviews if row.reviewer not in excluded}
    if not reviews:
        return None
    alone = with_grades(
        replace(
            whole,
            reviews=tuple(replace(row, purpose="first") for row in reviews.values()),
            ratings=tuple(row for row in whole.unblinded_ratings if row.review in reviews),
            verdicts=(),
            disputes=(),
            late_flags=(),
        )
    )
    units = units_by_question(alone)
    found = results_by_system(alone, alone.questions, units)
    results = {row.name: _without_ranks(each) for row, each in found.items()}
    seed = whole.study.bootstrap_seed
    return Unblinded(
        len(reviews),
        tuple(
            UnblindedQuestion(
                name,
                _same_response(units[name], blind[name], seed),
                results.get(name),
            )
            for name in (question.name for question in reported)
        ),
        len(
            {
                unit.item.item
                for question in alone.questions
                if question.escalate_from is not None
                for unit in units[question.name]
                if any(int(value) >= question.escalate_from for value in unit.first.values())
            }
        ),
    )


def _without_ranks(results: Results) -> Results:
    systems = sorted((replace(row, rank=None) for row in results.systems), key=lambda r: r.name)
    return replace(results, systems=tuple(systems), comparisons=(), winner=None)


def _same_response(theirs: list[Unit], blind: list[Unit], seed: int) -> Share:
    beside = {unit.key: unit for unit in blind}
    rows = {group: row for row, group in enumerate(sorted({unit.group for unit in theirs}))}
    same, pairings = np.zeros((2, len(rows), 1))
    for unit in theirs:
        for other in beside[unit.key].first.values() if unit.key in beside else ():
            pairings[rows[unit.group]] += len(unit.first)
            same[rows[unit.group]] += sum(value == other for value in unit.first.values())
    return shares(same, pairings, seed)[0]
