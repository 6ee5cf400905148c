"""The key holder's check of the blinding. All of it can give a source away."""

from typing import Any

from rest_framework import serializers as s

from annotate.accounts.models import Scope
from cases import access
from cases.blinding import decisions, inspection
from cases.models import Answer
from cases.tables.limits import TEXT_CHARACTERS
from frontend.api.jobs import Job, blinding_job
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Paging, Reply, optional_text, texts, whole_number


class Rule(Reply):
    id = s.IntegerField()
    phrase = s.CharField()
    replacement = s.CharField()


class Marker(Reply):
    marker = s.CharField()
    finding = s.CharField()


class MarkerDecision(Given):
    marker = s.CharField(max_length=200)
    remove = s.BooleanField(help_text="If false, the answers are released with it.")


class BlindingCheck(Reply):
    job = Job()
    answers = s.DictField(child=s.IntegerField(), help_text="How many are in each state.")
    rules = Rule(many=True)
    markers = Marker(many=True, help_text="Answers with these are held until you decide.")
    leak_audit = s.DictField(allow_null=True, help_text="Under codes. Null until the job is done.")


class NewRule(Given):
    phrase = s.CharField(max_length=200, help_text="Whole words, in any letter case.")
    replacement = optional_text()


class AnswerFilters(Paging):
    held = s.BooleanField(default=False, help_text="Only those that are held.")
    search = optional_text(help_text="In the case's id and question.")


class AnswerLine(Reply):
    id = s.IntegerField()
    case = s.CharField(source="case.label")
    state = s.ChoiceField(Answer.State.values)
    version = s.IntegerField(source="latest_id")
    holds = texts(source="latest.holds", help_text="Why it is, or was, held.")


class AnswerTexts(Reply):
    answer = AnswerLine()
    question = s.CharField()
    original = s.CharField()
    blinded = s.CharField()


class AnswerVersion(Given):
    version = whole_number(most=2**53, help_text="The one that you read.")


class Exclusion(AnswerVersion):
    reason = s.CharField(max_length=1000)


class Edit(Exclusion):
    text = s.CharField(max_length=TEXT_CHARACTERS, help_text="In Markdown.")


@operation(Scope.KEY, access.holds_key, gives=BlindingCheck)
def check_blinding(call: Call) -> object:
    """The leak audit, the rules, and how many answers are held"""
    check = inspection.check_blinding(call.member)
    return vars(check) | {"job": blinding_job(call.study), "leak_audit": check.run.leak_audit}


@operation(Scope.KEY, access.holds_key, takes=NewRule, may_wait=True)
def add_rule(call: Call) -> object:
    """Remove or replace a phrase in every answer"""
    decisions.add_rule(call.member, **call.given)
    return blinding_job(call.study)


@operation(Scope.KEY, access.holds_key, may_wait=True)
def remove_rule(call: Call, rule_id: int) -> object:
    """Normalise the answers again without this rule"""
    decisions.remove_rule(call.member, rule_id)
    return blinding_job(call.study)


@operation(Scope.KEY, access.holds_key, takes=MarkerDecision, may_wait=True)
def decide_on_marker(call: Call) -> object:
    """Remove a telltale marker from every answer, or release the answers with it"""
    decisions.decide_on_marker(call.member, **call.given)
    return blinding_job(call.study)


@operation(Scope.KEY, access.holds_key, takes=AnswerFilters, lists=AnswerLine)
def list_answers(call: Call) -> object:
    """The answers that have been normalised"""
    held, search = call.given["held"], call.given["search"]
    return call.page(inspection.list_answers(call.member, held_only=held, search=search))


@operation(Scope.KEY, access.holds_key, gives=AnswerTexts)
def get_answer(call: Call, answer_id: int) -> dict[str, Any]:
    """An original beside its blinded text"""
    shown = inspection.side_by_side(call.member, answer_id)
    return {
        "answer": shown.answer,
        "question": shown.answer.case.question,
        "original": "".join(span.text for span in shown.original),
        "blinded": shown.editable,
    }


@operation(Scope.KEY, access.holds_key, takes=AnswerVersion, gives=AnswerLine)
def release_answer(call: Call, answer_id: int) -> object:
    """Let a held answer go out as it is"""
    decisions.release_answer(call.member, answer_id, **call.given)
    return inspection.answer_for(call.member, answer_id)


@operation(Scope.KEY, access.holds_key, takes=Edit, gives=AnswerLine)
def edit_answer(call: Call, answer_id: int) -> object:
    """Have this text normalised in place of the original"""
    decisions.edit_answer(call.member, answer_id, **call.given)
    return inspection.answer_for(call.member, answer_id)


@operation(Scope.KEY, access.holds_key, takes=Exclusion, gives=AnswerLine)
def exclude_answer(call: Call, answer_id: int) -> object:
    """Leave out an answer that was never released"""
    decisions.exclude_answer(call.member, answer_id, **call.given)
    return inspection.answer_for(call.member, answer_id)
