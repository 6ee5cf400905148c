"""A review's revisions: reading one from a response, storing it, and finding the latest."""

import json
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, NamedTuple, cast

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotate.audit.chain import sha256
from annotate.db.prepared import Prepared, save_new
from cases.models import Study
from cases.studies.changes import record
from reviews.forms.fields import fields_of
from reviews.forms.marks import Passage, entered_marks, read_marks
from reviews.forms.questions import Ratings, Target
from reviews.forms.responses import InvalidResponse, Response, read_response
from reviews.models import Assignment, Item, Mark, Rating, Review
from reviews.recording.ledger import line_of
from reviews.showing.blinded import plain_answers


@dataclass(frozen=True)
class Content:
    ratings: Ratings
    marks: list[Passage]


def read_content(assignment: Assignment, response: Response) -> Content:
    form, swapped = assignment.shown_form, assignment.swapped
    ratings: Ratings = {}
    marks: list[Passage] = []
    problems = {}
    try:
        ratings = read_response(fields_of(form), response, swapped=swapped)
    except InvalidResponse as invalid:
        problems = invalid.problems
    try:
        if form.marks and entered_marks(response):
            marks = read_marks(response, plain_answers(assignment), swapped=swapped)
    except InvalidResponse as invalid:
        problems |= invalid.problems
    if problems:
        raise InvalidResponse(problems)
    return Content(ratings, marks)


class Current(NamedTuple):
    revision: int
    ratings: Ratings


@Prepared
def _revisions(assignment: Assignment) -> QuerySet[Review]:
    return assignment.reviews.all()


def add_revision(study: Study, assignment: Assignment, content: Content, action: str) -> None:
    review = save_new(Review(assignment=assignment, revision=_revisions.count(assignment) + 1))
    for (question, target), value in content.ratings.items():
        save_new(Rating(review_id=review.pk, question=question, target=target, value=value))
    for mark in content.marks:
        save_new(Mark(review_id=review.pk, **asdict(mark)))
    digest = sha256(line_of(review, content.ratings, content.marks))
    record(study, assignment.reviewer, action, review=review.pk, digest=digest)


def latest_content(assignment: Assignment) -> Content:
    marks = assignment.reviews.latest("revision").marks.order_by("pk")
    return Content(
        ratings_of(Assignment.objects.filter(pk=assignment.pk))[assignment.pk],
        [Passage(cast(Target, m.target), m.start, m.end, m.quote, m.tag, m.comment) for m in marks],
    )


def current_reviews(of: QuerySet[Assignment] | Item) -> dict[int, Current]:
    """The latest revision for each of these assignments, or of an item's, that has a review."""
    rows = _rows_on.all(of) if isinstance(of, Item) else _rows(of).iterator(10_000)

    @cache  # Few are distinct, and decoding each row's JSON would take longer than the query.
    def rating(question: str, target: Target, text: str) -> Ratings:
        return {(question, target): json.loads(text)}

    found: dict[int, Current] = {}
    for assignment, revision, question, target, text in rows:
        if (current := found.get(assignment)) is None or current.revision != revision:
            current = found[assignment] = Current(revision, {})
        if question:
            current.ratings.update(rating(question, target, text))
    return found


def ratings_of(of: QuerySet[Assignment] | Item) -> dict[int, Ratings]:
    return {assignment: current.ratings for assignment, current in current_reviews(of).items()}


def _rows(assignments: QuerySet[Assignment]) -> QuerySet[Review, Any]:
    reviews = Review.objects.filter(assignment__in=assignments).order_by("revision", "ratings__pk")
    rating = "ratings__question", "ratings__target", Cast("ratings__value", TextField())
    return reviews.values_list("assignment", "revision", *rating)


@Prepared
def _rows_on(item: Item) -> QuerySet[Review, Any]:
    return _rows(Assignment.objects.filter(item=item))
