"""Storing what a reviewer has entered."""

from enum import Enum
from typing import cast

from django.db.models import QuerySet

from cases.changes import changing, record
from cases.models import Study
from reviews import guesses
from reviews.fatigue import has_expired, stamp_submission, time_shown
from reviews.forms.definition import Ratings, Target
from reviews.forms.responses import Response, as_draft, fields_of, read_response
from reviews.models import Assignment, Rating, Review
from reviews.panel.profiles import profile_of
from reviews.protocol import Protocol
from reviews.queue.opening import put_back
from reviews.training.attempts import mark


class Outcome(Enum):
    STORED = "stored"
    ALREADY_STORED = "already stored"  # The same again, as from a double click.
    EARLIER_STANDS = "earlier stands"
    NOT_COUNTED = "not counted"  # The assignment was withdrawn; the review is kept all the same.
    TOO_SOON = "too soon"  # These two keep what was entered as a draft.
    EXPIRED = "expired"


def store_review(study: Study, assignment: Assignment, response: Response) -> Outcome:
    """Store the response once. The caller holds the study's lock."""
    profile, caps = profile_of(assignment.reviewer), Protocol(**study.protocol).breaks
    assignment.refresh_from_db(fields=["state", "shown_at", "seconds", "submitted_at", "position"])
    if assignment.state == Assignment.State.OPEN and has_expired(assignment, caps):
        put_back(study, assignment, caps)
    if assignment.state == Assignment.State.WAITING:
        _keep_draft(assignment, response)
        return Outcome.EXPIRED
    ratings = read_response(fields_of(assignment.shown_form), response, swapped=assignment.swapped)
    withdrawn = assignment.state == Assignment.State.WITHDRAWN
    if assignment.submitted_at and withdrawn:
        return Outcome.NOT_COUNTED
    if assignment.submitted_at:
        same = ratings_of(Assignment.objects.filter(pk=assignment.pk))[assignment.pk] == ratings
        return Outcome.ALREADY_STORED if same else Outcome.EARLIER_STANDS
    if not withdrawn and time_shown(assignment).total_seconds() < caps.least_seconds:
        _keep_draft(assignment, response)
        return Outcome.TOO_SOON

    review = add_revision(assignment, ratings, 1)
    stamp_submission(assignment, caps)
    if not withdrawn:
        assignment.state = Assignment.State.SUBMITTED
        if assignment.item_id is None:
            mark(assignment, ratings)
        guesses.maybe_ask_now(study, assignment)
    assignment.draft = None
    assignment.save(update_fields=_SET_BY_SUBMITTING)
    profile.last_active_at = assignment.submitted_at
    profile.save(update_fields=["last_active_at"])
    record(study, assignment.reviewer, "review.submitted", review=review.pk)
    return Outcome.NOT_COUNTED if withdrawn else Outcome.STORED


_SET_BY_SUBMITTING = [
    "state",
    "draft",
    "submitted_at",
    "seconds",
    "turn",
    "place_in_sitting",
    "sitting_seconds",
]


def add_revision(assignment: Assignment, ratings: Ratings, revision: int) -> Review:
    review = Review.objects.create(assignment=assignment, revision=revision)
    Rating.objects.bulk_create(
        Rating(review=review, question=question, target=target, value=value)
        for (question, target), value in ratings.items()
    )
    return review


def save_draft(assignment: Assignment, response: Response) -> None:
    with changing(assignment.reviewer.study_id, Study.State.OPEN):
        _keep_draft(assignment, response)


def _keep_draft(assignment: Assignment, response: Response) -> None:
    draft = as_draft(assignment.shown_form, response)
    if Assignment.objects.filter(pk=assignment.pk, submitted_at=None).update(draft=draft):
        assignment.draft = draft


def ratings_of(assignments: QuerySet[Assignment]) -> dict[int, Ratings]:
    """The ratings in the latest revision, for each of these assignments that has a review."""
    rows = Rating.objects.filter(review__assignment__in=assignments).order_by("pk")
    found: dict[int, Ratings] = {}
    latest: dict[int, int] = {}
    for assignment, review, question, target, value in rows.values_list(
        "review__assignment", "review", "question", "target", "value"
    ):
        if latest.get(assignment) != review:
            latest[assignment], found[assignment] = review, {}
        found[assignment][question, cast(Target, target)] = value
    return found
