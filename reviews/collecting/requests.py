"""What each call sends, and what it may cost."""

import json
from typing import Any

from cases.material.parts import Part, stored_parts, without_reasoning
from cases.models import BlindedText, Case
from cases.storing.images import Pixels
from reviews.collecting.endpoint import Request
from reviews.collecting.judge_form import closed_fields, in_words, schema_of
from reviews.collecting.messages import (
    Message,
    case_messages,
    headed,
    texts_and_images,
    user_message,
    with_prompt,
)
from reviews.collecting.settings import CallSettings, JudgeSettings, ModelSettings
from reviews.forms.definition import FormDefinition
from reviews.forms.steps import step_labels
from reviews.models.collecting import Call, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.protocol.case_needs import named_fields
from reviews.protocol.document import Protocol

# No tokeniser is at hand. A token has at least one byte, and about four in English.
_BYTES_A_TOKEN = 4
_MOST_FOR_A_MESSAGE = 50
_USUAL_FOR_AN_IMAGE, _MOST_FOR_AN_IMAGE = 1_000, 5_000


def settings_of(respondent: Respondent) -> CallSettings:
    section = JudgeSettings if respondent.kind == Kind.JUDGES else ModelSettings
    return section.stored(respondent.settings)


def request_for(call: Call) -> Request:
    """One that takes a single reply."""
    given = settings_of(call.respondent)
    if call.respondent.kind == Kind.MODELS:
        return request_to(given, opening_of(call.case, given.prompt))
    fields = closed_fields(form := judged_form(call))
    asked = user_message(f"{_material(call, form)}\n\n{in_words(fields)}", _images(call.case))
    return request_to(given, with_prompt(given.prompt, [asked]), schema=schema_of(fields))


def request_to(given: CallSettings, messages: list[Message], **more: Any) -> Request:
    limit = given.token_limit
    return Request(
        given.model, messages, given.temperature, limit, limit_name=given.limit_name, **more
    )


def opening_of(case: Case, prompt: str, briefing: str = "") -> list[Message]:
    """A system gets the case alone: no reference, guideline, criteria, fields or chart."""
    question = "\n\n".join(filter(None, (case.question, briefing)))
    return case_messages(prompt, stored_parts(case.parts), question, _images(case))


def _images(case: Case) -> list[Pixels]:
    return [Pixels(i.media_type, bytes(i.content)) for i in case.images.order_by("number")]


def judged_form(call: Call) -> FormDefinition:
    form = Protocol.stored(call.respondent.protocol).form
    if form.needs_steps and call.text_1:
        form = form.with_steps(step_labels(stored_parts(call.text_1.parts)))
    return form.with_criteria([criterion["text"] for criterion in call.case.criteria])


def _material(call: Call, form: FormDefinition) -> str:
    """What a reviewer would see. As JSON, so that no answer can pose as another part of it."""

    def answer(text: BlindedText | None) -> str:
        parts = stored_parts(text.parts if text else ())
        parts = parts if form.show_reasoning else without_reasoning(parts)
        return parts[0].markdown if len(parts) == 1 else "\n\n".join(map(headed, parts))

    case, protocol = call.case, Protocol.stored(call.respondent.protocol)
    facts = [
        Part("fact", v, name) for name, v in named_fields(case.fields, form.case_fields).items()
    ]
    shown = {
        "Instructions to reviewers": protocol.study.instructions,
        "Case": "\n\n".join((*map(headed, (*facts, *stored_parts(case.parts))), case.question)),
        "Guideline": case.guideline,
        "Reference answer": case.reference * form.show_reference,
        "Answer A" if call.text_2 else "Answer": answer(call.text_1),
        "Answer B": answer(call.text_2),
    }
    return json.dumps(
        {name: text for name, text in shown.items() if text}, ensure_ascii=False, indent=1
    )


def costs_of(request: Request, given: CallSettings) -> tuple[float, float]:
    """A likely cost, with a reply of half the limit, and the most that it should cost."""
    texts, images = texts_and_images(request.messages)
    calls = [message["tool_calls"] for message in request.messages if "tool_calls" in message]
    rest = json.dumps([request.tools, calls] if request.tools else request.schema)
    size = sum(len(text.encode()) for text in (*texts, rest))
    usual = size / _BYTES_A_TOKEN + images * _USUAL_FOR_AN_IMAGE
    most = size + images * _MOST_FOR_AN_IMAGE + len(request.messages) * _MOST_FOR_A_MESSAGE
    return given.cost_of(usual, given.token_limit / 2), given.cost_of(most, given.token_limit)
