from collections.abc import Collection

from annotate.errors import Refusal
from cases.changes import changing, record, stated
from cases.models import Study
from reviews.forms.definition import Ratings
from reviews.forms.responses import (
    Field,
    InvalidResponse,
    Response,
    fields_of,
    read_response,
    read_text,
)
from reviews.models import Assignment, Bar, Objection
from reviews.panel.profiles import profile_of
from reviews.submission import ratings_of

About = Objection.About


def grounds_open_to(assignment: Assignment) -> list[Objection.About]:
    shows_reference = assignment.shown_form.show_reference
    return [About.ITEM, *([About.REFERENCE] if shows_reference else []), About.FORM]


def may_object(assignment: Assignment) -> bool:
    """To a check item as to any other, but not to open training or to what has been taken away."""
    is_open = assignment.reviewer.study.state == Study.State.OPEN
    return assignment.is_ordinary and is_open and assignment.state != Assignment.State.WITHDRAWN


def raise_objection(assignment: Assignment, about: str, reason: str) -> None:
    if about not in grounds_open_to(assignment):
        raise Refusal("Choose what you object to.")
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if not may_object(assignment):
            raise Refusal("This item is no longer on your list.")
        _store(study, assignment, about, reason_given(reason, "the objection"), None)


def may_correct(assignment: Assignment) -> bool:
    """A review is independent only as long as its author has seen no other of the case."""
    if assignment.state != Assignment.State.SUBMITTED or not may_object(assignment):
        return False
    saw_reviews = assignment.reviewer.bars.filter(why=Bar.Why.SAW_REVIEWS)
    return assignment.item is None or not saw_reviews.filter(case=assignment.item.case_id).exists()


def ask_to_correct(assignment: Assignment, response: Response, reason: str) -> None:
    """The review stands until an adjudicator accepts these ratings as its next revision."""
    fields = fields_of(assignment.shown_form)
    ratings, reason = read_with_reason(assignment, fields, response, reason, "the correction")
    with changing(assignment.reviewer.study_id, Study.State.OPEN) as study:
        assignment.refresh_from_db(fields=["state"])
        if not may_correct(assignment):
            raise Refusal("This review can no longer be corrected.")
        if ratings == ratings_of(Assignment.objects.filter(pk=assignment.pk))[assignment.pk]:
            raise Refusal("That is just what you submitted, so there is nothing to correct.")
        correction = [[*key, value] for key, value in ratings.items()]
        _store(study, assignment, About.CORRECTION, reason, correction)


def read_with_reason(
    assignment: Assignment, fields: Collection[Field], response: Response, reason: str, deed: str
) -> tuple[Ratings, str]:
    """Ratings that must come with a reason. The problems of both are raised together."""
    ratings: Ratings = {}
    problems = {}
    try:
        ratings = read_response(fields, response, swapped=assignment.swapped)
    except InvalidResponse as invalid:
        problems = invalid.problems
    try:
        reason = reason_given(reason, deed)
    except Refusal as problem:
        problems["reason"] = str(problem)
    if problems:
        raise InvalidResponse(problems)
    return ratings, reason


def reason_given(entered: str, deed: str) -> str:
    try:
        text = read_text([entered])
    except Refusal as problem:
        raise Refusal(f"{problem} the reason.") from problem
    return stated(text, deed)


def _store(
    study: Study, assignment: Assignment, about: str, reason: str, correction: object
) -> None:
    profile_of(assignment.reviewer)
    objection, is_new = assignment.objections.get_or_create(
        about=about, outcome="", defaults={"reason": reason, "correction": correction}
    )
    if is_new:
        record(study, assignment.reviewer, "objection.raised", objection=objection.pk)
    elif (objection.reason, objection.correction) != (reason, correction):  # not a double click
        raise Refusal("You have already asked about this. Please wait for the adjudicator’s reply.")
