"""Joins a graded preference's margin to its winner, without which it means nothing."""

from collections.abc import Iterator
from dataclasses import replace

from adjudication.snapshot import tables

# Symmetrical, so that swapping the two answers reverses the scale.
GRADES = (
    tables.Option(-2, "by far"),
    tables.Option(-1, "slightly"),
    tables.Option(0, "Tie"),
    tables.Option(1, "slightly"),
    tables.Option(2, "by far"),
)
_SIGNS: dict[tables.Value, int] = {"answer_1": -1, "tie": 0, "answer_2": 1}


def with_grades(snapshot: tables.Snapshot) -> tables.Snapshot:
    """Each margin becomes a scale from −2 (answer 1, by far) to 2 (answer 2, by far)."""
    margins = {row.margin_of: row.name for row in snapshot.questions if row.margin_of}
    if not margins:
        return snapshot
    rows = {row.name: row for row in snapshot.questions}
    questions = (_scale(q, rows[q.margin_of]) if q.margin_of else q for q in snapshot.questions)
    return replace(snapshot, questions=tuple(questions), ratings=tuple(_ratings(snapshot, margins)))


def _scale(margin: tables.QuestionRow, preference: tables.QuestionRow) -> tables.QuestionRow:
    offers_tie = any(option.value == "tie" for option in preference.options)
    return replace(margin, options=tuple(o for o in GRADES if o.value or offers_tie))


def _ratings(snapshot: tables.Snapshot, margins: dict[str, str]) -> Iterator[tables.RatingRow]:
    names = set(margins.values())
    sizes = {(r.review, r.question): int(r.value) for r in snapshot.ratings if r.question in names}
    for rating in snapshot.ratings:
        if rating.question not in names:
            yield rating
        if name := margins.get(rating.question):
            grade = rating.value
            if grade != tables.CANNOT_JUDGE:
                grade = _SIGNS[grade] and _SIGNS[grade] * sizes[rating.review, name]
            yield replace(rating, question=name, value=grade)
