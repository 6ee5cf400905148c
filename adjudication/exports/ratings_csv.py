"""Every rating as one row of a CSV file. docs/exports.md describes the columns."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import UTC

from adjudication.exports.spreadsheet_text import as_text
from adjudication.snapshot.tables import Snapshot

FORMAT_VERSION = 2
COLUMNS = (
    "format_version",
    "simulated",
    "case",
    "group",
    "batch",
    "item",
    "review",
    "reviewer",
    "purpose",
    "question",
    "question_type",
    "target",
    "answer",
    "system",
    "system_1",
    "system_2",
    "value",
    "label",
    "chosen_system",
    "left",
    "side",
    "submitted_at",
    "seconds",
    "form_version",
    "verdict",
    "verdict_method",
    "reviewer_excluded",
    "revision",
    "place_in_sitting",
    "specialty_matched",
    "language_matched",
    "item_state",
    "reviews_planned",
)
# Without it, Excel reads the file in the computer's legacy encoding and garbles accents.
_BYTE_ORDER_MARK = "\ufeff"

Cell = str | int | float | None


def rating_lines(snapshot: Snapshot) -> Iterator[str]:
    """The header and then each row, with their line ends. Encode them as UTF-8."""
    yield _BYTE_ORDER_MARK + _line(COLUMNS)
    for row in _rows(snapshot):
        yield _line(row[column] for column in COLUMNS)


def _rows(snapshot: Snapshot) -> Iterator[dict[str, Cell]]:
    items = {item.item: item for item in snapshot.items}
    reviews = {review.review: review for review in snapshot.reviews}
    types = {question.name: question.type for question in snapshot.questions}
    labels = {(q.name, o.value): o.label for q in snapshot.questions for o in q.options}
    verdicts = {(row.item, row.question, row.target): row for row in snapshot.verdicts}
    excluded = {row.reviewer for row in snapshot.reviewers if row.excluded_because is not None}
    systems: dict[str | None, str | None] = {}
    if snapshot.study.systems_shown != "none":
        systems = {row.answer: row.system for row in snapshot.answers}

    for rating in snapshot.ratings:
        review = reviews[rating.review]
        item = items[review.item]
        answers: dict[Cell, str | None] = {"answer_1": item.answer_1, "answer_2": item.answer_2}
        chosen = rating.value if types[rating.question] == "preference" else None
        concerned = chosen or rating.target
        side = None
        if review.left and concerned in answers:
            side = "left" if concerned == review.left else "right"
        verdict = verdicts.get((item.item, rating.question, rating.target))
        yield {
            "format_version": FORMAT_VERSION,
            "simulated": _yes_no(snapshot.study.simulated),
            "case": item.case,
            "group": item.group,
            "batch": item.batch,
            "item": item.item,
            "review": review.review,
            "reviewer": review.reviewer,
            "purpose": review.purpose,
            "question": rating.question,
            "question_type": types[rating.question],
            "target": rating.target,
            "answer": answers.get(rating.target),
            "system": systems.get(answers.get(rating.target)),
            "system_1": systems.get(item.answer_1),
            "system_2": systems.get(item.answer_2),
            "value": rating.value,
            "label": labels.get((rating.question, rating.value)),
            "chosen_system": systems.get(answers.get(chosen)),
            "left": review.left,
            "side": side,
            "submitted_at": review.submitted_at.astimezone(UTC).isoformat(timespec="seconds"),
            "seconds": round(review.seconds, 1),
            "form_version": review.form_version,
            "verdict": verdict.value if verdict else None,
            "verdict_method": verdict.method if verdict else None,
            "reviewer_excluded": _yes_no(review.reviewer in excluded),
            "revision": review.revision,
            "place_in_sitting": review.place_in_sitting,
            "specialty_matched": _yes_no(review.specialty_matched),
            "language_matched": _yes_no(review.language_matched),
            "item_state": item.state,
            "reviews_planned": item.reviews,
        }


def _yes_no(answer: bool | None) -> str | None:
    return None if answer is None else "yes" if answer else "no"


def _line(cells: Iterable[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(as_text(cell) if isinstance(cell, str) else cell for cell in cells)
    return line.getvalue()
