from rest_framework import serializers as s

from adjudication.disputes import completion
from annotate.accounts.models import Scope
from annotate.errors import NotFound, Refusal
from frontend.api.errors import error_reply
from frontend.api.operations import Call, operation
from frontend.api.reviewing.entries import Draft, Entries, Values, response_from
from frontend.api.reviewing.shown import Item
from frontend.api.shapes import Given, Reply, optional_text
from frontend.transfers import image_reply
from reviews.assigning.opening import assignment_for, is_in_hand
from reviews.forms.fields import fields_of
from reviews.forms.responses import MAX_TEXT, InvalidResponse, Response
from reviews.models import Assignment
from reviews.objections import raising
from reviews.reviewing import drafts, skips
from reviews.reviewing.submission import Outcome
from reviews.showing.blinded import blinded_item, case_image

IMAGE_TYPES = ("image/png", "image/jpeg")
GONE = "This is not in your hands now. Ask for the next step."
# Errors, so that a program which looks only at the status cannot lose a review.
_NOT_STORED = {
    Outcome.EARLIER_STANDS: "You had already submitted this review. The first one stands.",
    Outcome.TOO_SOON: "The study asks for more reading time. Your entries are kept as a draft.",
    Outcome.EXPIRED: "The item ran out of time, or was put off. It returns with your entries.",
}


class ItemInHand(Reply):
    item = Item()
    draft = Draft()


class Submitted(Reply):
    outcome = s.ChoiceField([each.name.lower() for each in Outcome if each not in _NOT_STORED])


class Skip(Given):
    reason = s.ChoiceField(Assignment.Skip.values)
    fault = optional_text(MAX_TEXT, "For an adjudicator if it is faulty, else the key holder.")


class Objection(Given):
    about = s.ChoiceField(["item", "reference", "form"])
    reason = s.CharField(max_length=MAX_TEXT)


class Correction(Values):
    reason = s.CharField(max_length=MAX_TEXT)


def _entered(call: Call, token: str) -> tuple[Assignment, Response]:
    assignment = assignment_for(call.user, token)
    if call.given.get("marks") and not assignment.shown_form.marks:
        raise s.ValidationError({"marks": ["This form takes no marks."]})
    return assignment, response_from(call.given, fields_of(assignment.shown_form))


@operation(Scope.REVIEW, gives=ItemInHand)
def get_item(call: Call, token: str) -> object:
    """The item in your hands, with its questions and your draft"""
    if not is_in_hand(assignment := assignment_for(call.user, token)):
        raise Refusal(GONE)
    return {"item": blinded_item(assignment), "draft": assignment.draft or {}}


@operation(Scope.REVIEW, takes=Entries, gives=Submitted)
def submit_review(call: Call, token: str) -> object:
    """Submit your review. Sending it twice stores one

    A 409 with the code earlier_stands, too_soon or expired means that it was not stored as a
    review. The outcome not_counted means that it is kept, but the item had left your list.
    """
    assignment, response = _entered(call, token)
    try:
        outcome = completion.complete_review(assignment, response)
    except InvalidResponse:
        drafts.save_draft(assignment, response)
        raise
    if outcome in _NOT_STORED:
        return error_reply(409, _NOT_STORED[outcome], code=outcome.name.lower())
    return {"outcome": outcome.name.lower()}


@operation(Scope.REVIEW, takes=Entries, gives=Draft)
def save_draft(call: Call, token: str) -> object:
    """Replace your draft, which may be incomplete"""
    assignment, response = _entered(call, token)
    drafts.save_draft(assignment, response)
    if not is_in_hand(assignment):
        raise Refusal(GONE)
    return assignment.draft or {}


@operation(Scope.REVIEW, takes=Entries)
def put_off_item(call: Call, token: str) -> None:
    """Have it come back after the others, with these entries"""
    drafts.put_off(*_entered(call, token))


@operation(Scope.REVIEW, takes=Entries)
def undo_review(call: Call, token: str) -> None:
    """Replace your latest review, within five minutes"""
    assignment, response = _entered(call, token)
    if assignment.submitted_at is None:
        raise NotFound
    completion.undo_review(assignment, response)


@operation(Scope.REVIEW, takes=Correction)
def ask_to_correct(call: Call, token: str) -> None:
    """Ask an adjudicator to accept these values in place of a review's"""
    raising.ask_to_correct(*_entered(call, token), call.given["reason"])


@operation(Scope.REVIEW, takes=Skip)
def skip_item(call: Call, token: str) -> None:
    """Have the item taken off your list"""
    if not skips.skip(assignment_for(call.user, token), call.given["reason"], call.given["fault"]):
        raise Refusal(GONE)


@operation(Scope.REVIEW, takes=Objection)
def raise_objection(call: Call, token: str) -> None:
    """Object to the item, its reference or the form. The outcome comes as a notice"""
    if not raising.may_object(assignment := assignment_for(call.user, token)):
        raise NotFound
    raising.raise_objection(assignment, **call.given)


@operation(Scope.REVIEW, files=IMAGE_TYPES)
def get_item_image(call: Call, token: str, number: int) -> object:
    """An image of the item's case"""
    return image_reply(case_image(assignment_for(call.user, token), number))
