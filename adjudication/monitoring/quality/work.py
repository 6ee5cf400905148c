"""A snapshot's reviews as arrays, with a row for each review in the order submitted."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from adjudication.snapshot import tables
from adjudication.snapshot.grades import with_grades
from adjudication.stats.estimate import Floats, divide
from annotate.grouping import grouped

Rows = NDArray[np.intp]
Bools = NDArray[np.bool_]
Responses = NDArray[np.int32]

BLANK = -1  # As an index, it picks an entry put after a column's values.


@dataclass(frozen=True)
class Column:
    question: tables.QuestionRow
    target: tables.Target
    criterion: int | None
    values: tuple[tables.Value, ...]  # in order: its options, or for a number all that were given


@dataclass(frozen=True)
class Work:
    reviews: list[tables.ReviewRow]
    columns: list[Column]  # closed questions only
    responses: Responses  # reviews × columns: the place among the column's values, or BLANK
    compared: Bools  # likewise: the responses to key questions, or to all where the form has none
    item: Rows  # a number for each review's item
    case: Rows  # and for its group of cases
    panel: frozenset[str]  # Nobody is measured against an excluded reviewer.
    rows: dict[str, Rows]  # by reviewer
    firsts: dict[str, Rows]  # likewise
    # Each first review, beside each first review of the same item by someone else on the panel.
    own: Rows
    beside: Rows

    def share_the_same(self, one: Rows, other: Rows) -> Floats:
        """NaN where two reviews answered no question in common."""
        shared = self.compared[one] & self.compared[other]
        same = shared & (self.responses[one] == self.responses[other])
        return divide(same.sum(axis=1), shared.sum(axis=1))

    @cached_property
    def agreement_sums(self) -> tuple[Floats, Floats]:
        """For each review, its shares of the same responses summed, and how many those are."""
        return sums_by(self.own, self.share_the_same(self.own, self.beside), len(self.reviews))

    @cached_property
    def agreement(self) -> Floats:
        """For each review, the mean over its co-reviewers. NaN where it has none."""
        return divide(*self.agreement_sums)

    def by(self, names: Iterable[str]) -> Bools:
        """Whether each review is by one of these reviewers."""
        theirs = np.zeros(len(self.reviews), dtype=np.bool_)
        for name in names:
            theirs[self.rows[name]] = True
        return theirs


def sums_by(labels: Rows, values: Floats, size: int = 0) -> tuple[Floats, Floats]:
    """The sum and the count of each label's values, leaving out NaN."""
    return (
        np.bincount(labels, np.nan_to_num(values), size).astype(np.float64),
        np.bincount(labels, np.isfinite(values), size).astype(np.float64),
    )


def gather(snapshot: tables.Snapshot) -> Work:
    snapshot = with_grades(snapshot)
    reviews = sorted(snapshot.reviews, key=lambda r: (r.submitted_at, r.place_in_sitting, r.review))
    panel = frozenset(r.reviewer for r in snapshot.reviewers if r.excluded_because is None)
    rows = grouped((review.reviewer, row) for row, review in enumerate(reviews))
    by_item = grouped((r.item, row) for row, r in enumerate(reviews) if r.purpose == "first")
    pairs = [pair for firsts in by_item.values() for pair in permutations(firsts, 2)]
    own, beside = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    counts = np.array([review.reviewer in panel for review in reviews], dtype=np.bool_)[beside]
    first = np.array([review.purpose == "first" for review in reviews], dtype=np.bool_)
    arrays = {r.reviewer: np.array(rows[r.reviewer], dtype=np.intp) for r in snapshot.reviewers}

    closed = (question for question in snapshot.questions if question.type != "text")
    columns = [column for question in closed for column in _columns(question, snapshot)]
    responses = _responses(snapshot, reviews, columns)
    keyed_versions = {v for q in snapshot.questions if q.key for v in q.form_versions}
    keyless = np.array([r.form_version not in keyed_versions for r in reviews], dtype=np.bool_)
    key = np.array([column.question.key for column in columns], dtype=np.bool_)
    groups = {item.item: item.group for item in snapshot.items}
    return Work(
        reviews=reviews,
        columns=columns,
        responses=responses,
        compared=(responses != BLANK) & (key | keyless[:, None]),
        item=_numbered(review.item for review in reviews),
        case=_numbered(groups[review.item] for review in reviews),
        panel=panel,
        rows=arrays,
        firsts={name: theirs[first[theirs]] for name, theirs in arrays.items()},
        own=own[counts],
        beside=beside[counts],
    )


def _columns(question: tables.QuestionRow, snapshot: tables.Snapshot) -> list[Column]:
    targets: tuple[tables.Target, ...] = (
        ("pair",) if question.about == "pair" else ("answer_1", "answer_2")
    )
    ratings = (r for r in snapshot.ratings if r.question == question.name)
    values = tuple(option.value for option in question.options)
    criteria: list[int | None] = [None]
    if question.type == "number":
        values = tuple(sorted({float(r.value) for r in ratings if r.value != tables.CANNOT_JUDGE}))
    elif question.per_criterion:
        # A number stands for another criterion in each case, but only reviews of one item meet.
        criteria = [*sorted({r.criterion for r in ratings if r.criterion})]
    return [Column(question, target, number, values) for target in targets for number in criteria]


def _responses(
    snapshot: tables.Snapshot, reviews: list[tables.ReviewRow], columns: list[Column]
) -> Responses:
    """A "cannot judge" is among no column's values, so it stays blank."""
    cells = {
        (column.question.name, column.target, column.criterion, value): (index, place)
        for index, column in enumerate(columns)
        for place, value in enumerate(column.values)
    }
    row_of = {review.review: row for row, review in enumerate(reviews)}
    responses = np.full((len(reviews), len(columns)), BLANK, dtype=np.int32)
    for rating in snapshot.ratings:
        if cell := cells.get((rating.question, rating.target, rating.criterion, rating.value)):
            responses[row_of[rating.review], cell[0]] = cell[1]
    return responses


def _numbered(ids: Iterable[str]) -> Rows:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], dtype=np.intp)
