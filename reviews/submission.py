"""What a reviewer can do with an open assignment: submit it, or hand it back."""

from enum import Enum
from typing import cast

from django.db.models import QuerySet

from cases.changes import changing, record
from cases.models import Study
from reviews import guesses
from reviews.forms.definition import Ratings, Target
from reviews.forms.responses import Response, read_response
from reviews.models import Assignment, Rating, Review
from reviews.queue import TO_DO
from reviews.vacancies import fill_slot, sharing_an_answer


class Outcome(Enum):
    STORED = "stored"
    ALREADY_STORED = "already stored"  # The same again, as from a double click.
    EARLIER_STANDS = "earlier stands"
    NOT_COUNTED = "not counted"  # The assignment was withdrawn; the review is kept all the same.


def store_review(study: Study, assignment: Assignment, response: Response) -> Outcome:
    """Store the response once. The caller holds the study's lock."""
    assignment.refresh_from_db(fields=["state", "submitted_at"])
    ratings = read_response(assignment.shown_form, response, swapped=assignment.swapped)
    withdrawn = assignment.state == Assignment.State.WITHDRAWN
    if assignment.submitted_at and withdrawn:
        return Outcome.NOT_COUNTED
    if assignment.submitted_at:
        same = ratings_of(Assignment.objects.filter(pk=assignment.pk))[assignment.pk] == ratings
        return Outcome.ALREADY_STORED if same else Outcome.EARLIER_STANDS

    review = Review.objects.create(assignment=assignment)
    Rating.objects.bulk_create(
        Rating(review=review, question=question, target=target, value=value)
        for (question, target), value in ratings.items()
    )
    assignment.submitted_at = review.submitted_at
    if not withdrawn:
        assignment.state = Assignment.State.SUBMITTED
        guesses.maybe_ask_now(study, assignment)
    assignment.save(update_fields=["state", "submitted_at"])
    record(study, assignment.reviewer, "review.submitted", review=review.pk)
    return Outcome.NOT_COUNTED if withdrawn else Outcome.STORED


def ratings_of(assignments: QuerySet[Assignment]) -> dict[int, Ratings]:
    """The ratings of each of these assignments that has a review."""
    rows = Rating.objects.filter(review__assignment__in=assignments).order_by("pk")
    found: dict[int, Ratings] = {}
    for assignment, question, target, value in rows.values_list(
        "review__assignment", "question", "target", "value"
    ):
        found.setdefault(assignment, {})[question, cast(Target, target)] = value
    return found


def hand_back_as_recognised(assignment: Assignment) -> bool:
    """The reviewer knows who wrote an answer, so their items with it go to someone else.

    False if they had already submitted it.
    """
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if assignment.state != Assignment.State.OPEN:
            return assignment.state == Assignment.State.WITHDRAWN
        unfinished = assignment.reviewer.assignments.filter(state__in=TO_DO)
        for handed in unfinished.filter(sharing_an_answer(assignment.item)):
            handed.state = Assignment.State.WITHDRAWN
            handed.withdrawal = (
                Assignment.Withdrawal.RECOGNISED
                if handed == assignment
                else Assignment.Withdrawal.SAME_ANSWER
            )
            handed.save(update_fields=["state", "withdrawal"])
            if handed.slot:
                fill_slot(study, handed.item, handed.slot)
        record(study, assignment.reviewer, "source.recognised", assignment=assignment.pk)
    return True
