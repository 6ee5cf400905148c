from rest_framework import serializers as s

from adjudication.disputes import rulings, second_stage
from annotate.accounts.models import Scope
from annotate.errors import Refusal
from frontend.api.operations import Call, operation
from frontend.api.reviewing.entries import EnteredValue, response_from
from frontend.api.reviewing.items import GONE, IMAGE_TYPES
from frontend.api.reviewing.shown import Comparison, Item, Question
from frontend.api.shapes import Given, Reply, optional_text, whole_number
from frontend.transfers import image_reply
from reviews.assigning.opening import assignment_for
from reviews.forms.fields import fields_of
from reviews.forms.responses import MAX_TEXT
from reviews.models import Objection
from reviews.objections.routing import objection_for
from reviews.showing.blinded import blinded_item, case_image


class MarkShown(Reply):
    review = s.CharField()
    side = s.CharField()
    quote = s.CharField()
    tag = s.CharField()
    comment = s.CharField()


class Hearing(Reply):
    item = Item()
    reviews = Comparison(help_text="Without names, and with the sides as you saw them.")
    marks = MarkShown(many=True)
    to_decide = Question(many=True)
    revisions = s.IntegerField()


class Decision(Given):
    values = s.DictField(
        child=EnteredValue(), allow_null=True, help_text="Null declares the item unanswerable."
    )
    reason = s.CharField(max_length=MAX_TEXT)
    revisions = whole_number(help_text="As in the hearing that you read.")


class Remedy(Reply):
    value = s.CharField()
    text = s.CharField(source="label")


class Appeal(Reply):
    item = Item()
    about = s.CharField()
    reason = s.CharField()
    correction = Comparison(allow_null=True)
    outcomes = Remedy(many=True)
    reference = s.CharField(allow_null=True)


class Ruling(Given):
    outcome = s.ChoiceField(Objection.Outcome.values)
    reason = s.CharField(max_length=MAX_TEXT, help_text="The reviewer reads it, without your name.")
    reference = optional_text(MAX_TEXT, "With the outcome “corrected”.")


@operation(Scope.REVIEW, gives=Hearing)
def get_hearing(call: Call, token: str) -> object:
    """The other reviews of an item on which you gave the third opinion"""
    if not second_stage.may_decide(assignment := assignment_for(call.user, token)):
        raise Refusal(GONE)
    return vars(second_stage.hearing_for(assignment)) | {"item": blinded_item(assignment)}


@operation(Scope.REVIEW, takes=Decision)
def decide_dispute(call: Call, token: str) -> None:
    """Give the final values of the questions that are still open"""
    assignment, given, final = assignment_for(call.user, token), call.given, None
    if given["values"] is not None:
        final = response_from(given, fields_of(assignment.shown_form.flattened()))
    if not second_stage.decide(assignment, final, given["reason"], given["revisions"]):
        raise Refusal(GONE)


@operation(Scope.REVIEW, files=IMAGE_TYPES)
def get_hearing_image(call: Call, token: str, number: int) -> object:
    """An image of the disputed item's case"""
    return image_reply(case_image(assignment_for(call.user, token), number))


@operation(Scope.REVIEW, gives=Appeal)
def get_appeal(call: Call, token: str) -> object:
    """An objection that you are to rule on"""
    if not rulings.may_rule(objection := objection_for(call.user, token)[0]):
        raise Refusal(GONE)
    return rulings.appeal_for(objection)


@operation(Scope.REVIEW, takes=Ruling)
def rule_on_objection(call: Call, token: str) -> None:
    """Choose one of the appeal's outcomes"""
    if not rulings.rule(*objection_for(call.user, token), **call.given):
        raise Refusal(GONE)


@operation(Scope.REVIEW, files=IMAGE_TYPES)
def get_appeal_image(call: Call, token: str, number: int) -> object:
    """An image of the case that the objection is about"""
    objection, adjudicator = objection_for(call.user, token)
    return image_reply(case_image(objection.assignment, number, adjudicator))
