"""A review's revisions: reading one from a response, storing it, and finding the latest."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, cast

from django.db.models import QuerySet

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


def ratings_of(assignments: QuerySet[Assignment]) -> dict[int, Ratings]:
    """The ratings in the latest revision, for each of these assignments that has a review."""
    return _latest(_ratings(assignments))


def ratings_on(item: Item) -> dict[int, Ratings]:
    """The same for one item's assignments, which most reviews need, and so sooner."""
    return _latest(_ratings_on.all(item))


def _ratings(assignments: QuerySet[Assignment]) -> QuerySet[Rating, Any]:
    rows = Rating.objects.filter(review__assignment__in=assignments).order_by("pk")
    return rows.values_list("review__assignment", "review", "question", "target", "value")


@Prepared
def _ratings_on(item: Item) -> QuerySet[Rating, Any]:
    return _ratings(Assignment.objects.filter(item=item))


def _latest(rows: Iterable[Any]) -> dict[int, Ratings]:
    found: dict[int, Ratings] = {}
    latest: dict[int, int] = {}
    for assignment, review, question, target, value in rows:
        if latest.get(assignment) != review:
            latest[assignment], found[assignment] = review, {}
        found[assignment][question, cast(Target, target)] = value
    return found
