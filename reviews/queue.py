"""What a reviewer does next."""

from dataclasses import dataclass
from enum import StrEnum

from django.db.models import QuerySet
from django.utils import timezone

from annotate.accounts.models import User
from annotate.errors import NotFound
from cases import access
from cases.changes import changing
from cases.models import Member, Study
from reviews import guesses
from reviews.batches import stock_of
from reviews.fatigue import Break, break_due
from reviews.models import Assignment
from reviews.protocol import Protocol

TO_DO = (Assignment.State.WAITING, Assignment.State.OPEN)


@dataclass(frozen=True)
class ToReview:
    token: str


@dataclass(frozen=True)
class ToGuess:
    token: str


class Idle(StrEnum):
    PREPARING = "preparing"
    MORE_TO_COME = "more_to_come"
    GUESS_TO_COME = "guess_to_come"
    DONE = "done"
    CLOSED = "closed"


def next_step(reviewer: Member) -> ToReview | ToGuess | Break | Idle:
    """Open the reviewer's next assignment, or say why not. A break begins only between items."""
    access.require(reviewer, access.reviews, reviewer.study)
    with changing(reviewer.study_id) as study:
        if study.state != Study.State.OPEN:
            return Idle.PREPARING if study.state == Study.State.DRAFT else Idle.CLOSED
        if in_hand := reviewer.assignments.filter(state=Assignment.State.OPEN).first():
            return ToReview(in_hand.token)
        if guess := guesses.next_guess(reviewer):
            return ToGuess(guess.token)
        protocol = Protocol(**study.protocol)
        waiting = to_do(reviewer).filter(state=Assignment.State.WAITING).order_by("position")
        assignment = waiting.select_related(
            "item__batch", "item__answer_1", "item__answer_2"
        ).first()
        if assignment:
            return break_due(reviewer, protocol.breaks) or _open(assignment)
        if study.batches.filter(released_at=None).exists():
            return Idle.PREPARING
        if stock_of(study).to_come:
            return Idle.MORE_TO_COME
        if protocol.guess.when == "end" and guesses.owed(study, reviewer):
            if _may_get_a_third_opinion(reviewer):
                return Idle.GUESS_TO_COME
            guesses.draw_sample(study, reviewer)
        guess = guesses.next_guess(reviewer)
        return ToGuess(guess.token) if guess else Idle.DONE


def _may_get_a_third_opinion(reviewer: Member) -> bool:
    """It depends on how far the others are, and not on what they said."""
    outstanding = Assignment.objects.filter(
        reviewer__study=reviewer.study_id, purpose=Assignment.Purpose.FIRST, state__in=TO_DO
    )
    own_items = reviewer.assignments.values("item")
    return reviewer.adjudicates and outstanding.exclude(item__in=own_items).exists()


def released(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.filter(item__batch__released_at__isnull=False)


def to_do(reviewer: Member) -> QuerySet[Assignment]:
    return released(reviewer.assignments.filter(state__in=TO_DO))


def assignment_for(user: User, token: str) -> Assignment:
    """One that was opened for this user. Later ones do not exist for them yet."""
    opened = Assignment.objects.filter(reviewer__user=user, token=token).exclude(opened_at=None)
    if assignment := opened.select_related("reviewer__study", "form").first():
        return assignment
    raise NotFound


def is_in_hand(assignment: Assignment) -> bool:
    """Whether its page may be shown. A finished item is not, or a repeat could be looked up."""
    study = assignment.reviewer.study
    return assignment.state == Assignment.State.OPEN and study.state == Study.State.OPEN


def _open(assignment: Assignment) -> ToReview:
    item = assignment.item
    assignment.state, assignment.opened_at = Assignment.State.OPEN, timezone.now()
    assignment.form_id = item.batch.form_id
    assignment.text_1_id = item.answer_1.released_id
    assignment.text_2_id = item.answer_2.released_id if item.answer_2 else None
    assignment.save(update_fields=["state", "opened_at", "form", "text_1", "text_2"])
    return ToReview(assignment.token)
