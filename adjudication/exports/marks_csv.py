"""Every marked passage as one row of a CSV file. The manual describes the columns."""

from collections.abc import Iterable, Iterator
from operator import itemgetter

from adjudication.exports.csv_lines import Cell, csv_lines, yes_no
from adjudication.snapshot.tables import Snapshot

FORMAT_VERSION = 1
COLUMNS = (
    "format_version",
    "simulated",
    "review",
    "item",
    "case",
    "reviewer",
    "purpose",
    "reviewer_excluded",
    "answer",
    "system",
    "tag",
    "start",
    "end",
    "quote",
    "comment",
    "text",
)


def mark_lines(parts: Iterable[Snapshot]) -> Iterator[str]:
    rows = (row for part in parts for row in _rows(part))
    return csv_lines(COLUMNS, map(itemgetter(*COLUMNS), rows))


def _rows(snapshot: Snapshot) -> Iterator[dict[str, Cell]]:
    items = {item.item: item for item in snapshot.items}
    reviews = {review.review: review for review in (*snapshot.reviews, *snapshot.unblinded_reviews)}
    excluded, systems = snapshot.excluded, snapshot.systems_by_answer

    for mark in snapshot.marks:
        review = reviews[mark.review]
        item = items[review.item]
        answer = item.answer(mark.target)
        yield {
            "format_version": FORMAT_VERSION,
            "simulated": yes_no(snapshot.study.simulated),
            "review": review.review,
            "item": item.item,
            "case": item.case,
            "reviewer": review.reviewer,
            "purpose": review.purpose,
            "reviewer_excluded": yes_no(review.reviewer in excluded),
            "answer": answer,
            "system": systems.get(answer or ""),
            "tag": mark.tag,
            "start": mark.start,
            "end": mark.end,
            "quote": mark.quote,
            "comment": mark.comment,
            "text": mark.text,
        }
