"""Every rating as one row of a CSV file. `dictionary` describes the columns."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC
from operator import itemgetter
from typing import Any

from adjudication.exports.csv_lines import Cell, csv_lines, yes_no
from adjudication.exports.dictionary import RATING_COLUMNS
from adjudication.snapshot.tables import CANNOT_JUDGE, CANNOT_JUDGE_LABEL, Snapshot

FORMAT_VERSION = 2
COLUMNS = tuple(RATING_COLUMNS)
in_columns = itemgetter(*COLUMNS)


def rating_lines(parts: Iterable[Snapshot]) -> Iterator[str]:
    return csv_lines(COLUMNS, map(in_columns, rating_rows(parts)))


def rating_rows(parts: Iterable[Snapshot]) -> Iterator[dict[str, Cell]]:
    """From one whole snapshot, or from each part of one in turn."""
    for part in parts:
        yield from _rows(part)


def _rows(snapshot: Snapshot) -> Iterator[dict[str, Cell]]:
    items = {item.item: item for item in snapshot.items}
    reviews = {review.review: review for review in (*snapshot.reviews, *snapshot.unblinded_reviews)}
    ratings = (*snapshot.ratings, *snapshot.unblinded_ratings)
    questions = {question.name: question for question in snapshot.questions}
    labels = {(q.name, o.value): o.label for q in snapshot.questions for o in q.options}
    labels |= {
        (q.name, CANNOT_JUDGE): CANNOT_JUDGE_LABEL for q in snapshot.questions if q.type != "text"
    }
    criteria = {(row.case, row.number): row.text for row in snapshot.criteria}
    votes = {
        (row.review, row.question): row.value
        for row in ratings
        if questions[row.question].type == "preference"
    }
    verdicts = {(v.item, v.question, v.target, v.criterion): v for v in snapshot.verdicts}
    excluded = snapshot.excluded
    systems: Mapping[Any, str] = snapshot.systems_by_answer  # It is asked about None too.

    for rating in ratings:
        review = reviews[rating.review]
        item = items[review.item]
        question = questions[rating.question]
        chosen = votes.get((review.review, question.margin_of or question.name))
        concerned = chosen or rating.target
        side = None
        if review.left and concerned in ("answer_1", "answer_2"):
            side = "left" if concerned == review.left else "right"
        verdict = verdicts.get((item.item, rating.question, rating.target, rating.criterion))
        submitted_at = review.submitted_at.astimezone(UTC).isoformat(timespec="seconds")
        unlisted = str(rating.value) if question.type == "choice" else None  # as in an exam
        yield {
            "format_version": FORMAT_VERSION,
            "simulated": yes_no(snapshot.study.simulated),
            "case": item.case,
            "group": item.group,
            "batch": item.batch,
            "item": item.item,
            "review": review.review,
            "reviewer": review.reviewer,
            "purpose": review.purpose,
            "question": rating.question,
            "question_type": question.type,
            "target": rating.target,
            "answer": item.answer(rating.target),
            "system": systems.get(item.answer(rating.target)),
            "system_1": systems.get(item.answer_1),
            "system_2": systems.get(item.answer_2),
            "value": rating.value,
            "label": labels.get((rating.question, rating.value), unlisted),
            "chosen_system": systems.get(item.answer(chosen)),
            "left": review.left,
            "side": side,
            "submitted_at": None if review.imported else submitted_at,
            "seconds": None if review.imported else round(review.seconds, 1),
            "form_version": review.form_version,
            "verdict": verdict.value if verdict else None,
            "verdict_method": verdict.method if verdict else None,
            "reviewer_excluded": yes_no(review.reviewer in excluded),
            "revision": review.revision,
            "place_in_sitting": None if review.imported else review.place_in_sitting,
            "specialty_matched": yes_no(review.specialty_matched),
            "language_matched": yes_no(review.language_matched),
            "item_state": item.state,
            "reviews_planned": item.reviews,
            "unit": question.unit,
            "criterion": rating.criterion,
            "criterion_text": None
            if question.per_step
            else criteria.get((item.case, rating.criterion or 0)) or None,
            "imported": yes_no(review.imported),
            "unblinded": yes_no(review.purpose == "unblinded"),
        }
