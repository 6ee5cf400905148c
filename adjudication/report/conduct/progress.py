"""How much of the study the report rests on."""

from collections import Counter
from dataclasses import dataclass

from adjudication.snapshot.tables import Snapshot


@dataclass(frozen=True)
class ReportedProgress:
    cases: int
    groups: int  # what the statistics count as cases
    answers: int
    items: int
    settled: int
    waiting: int
    disputed: int
    unanswerable: int
    finished: int  # settled or unanswerable
    items_by_reviews: tuple[tuple[int, int], ...]  # first reviews planned, and how many items
    reviewers: int
    first_reviews: int
    imported: int  # of the first reviews: collected elsewhere
    imported_items: int
    repeats: int
    adjudications: int
    corrected: int  # reviews that their authors revised
    marks: int  # in the marks file, which holds excluded reviewers' too


def count_progress(snapshot: Snapshot) -> ReportedProgress:
    states = Counter(item.state for item in snapshot.items)
    purposes = Counter(review.purpose for review in snapshot.reviews)
    imported = [row.item for row in snapshot.reviews if row.imported and row.purpose == "first"]
    return ReportedProgress(
        cases=len({item.case for item in snapshot.items}),
        groups=len({item.group for item in snapshot.items}),
        answers=len(snapshot.answers),
        items=len(snapshot.items),
        settled=states["settled"],
        waiting=states["waiting"],
        disputed=states["disputed"],
        unanswerable=states["unanswerable"],
        finished=states["settled"] + states["unanswerable"],
        items_by_reviews=tuple(sorted(Counter(item.reviews for item in snapshot.items).items())),
        reviewers=len({review.reviewer for review in snapshot.reviews}),
        first_reviews=purposes["first"],
        imported=len(imported),
        imported_items=len(set(imported)),
        repeats=purposes["repeat"],
        adjudications=purposes["adjudication"],
        corrected=sum(review.revision > 1 for review in snapshot.reviews),
        marks=len(snapshot.marks),
    )
