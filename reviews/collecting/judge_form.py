"""A form as a model judge gets it, and its reply read as a reviewer's would be."""

import json
import re
from collections.abc import Sequence
from typing import Any

from annotate.errors import Refusal
from cases.importing.judge_verdicts import UNREADABLE
from cases.normalise.reasoning import split_reasoning
from reviews.forms.definition import FormDefinition
from reviews.forms.fields import Field, fields_of
from reviews.forms.questions import CANNOT_JUDGE, Ratings, is_good
from reviews.forms.responses import read_response
from reviews.protocol.analysis import AnalysisSection

# Some servers ignore the schema, and their models then reply with a block of code.
_FENCE = re.compile(r"\A[^`{]*```(?:json)?([^`]*)```[^`{]*\Z", re.IGNORECASE)


def closed_fields(form: FormDefinition) -> list[Field]:
    return [field for field in fields_of(form) if not field.question.is_text]


def schema_of(fields: Sequence[Field]) -> dict[str, Any]:
    """A strict schema must require every field, so one with a condition is always answered."""
    properties = {field.name: field.question.judge_schema() for field in fields}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def in_words(fields: Sequence[Field]) -> str:
    """Not every server shows the schema to the model."""
    lines = ["Reply with one JSON object, which has these keys:"]
    for field in fields:
        question = field.question
        lines.append(f"\n{json.dumps(field.name)}: {field.title} {field.help}".rstrip())
        lines.append(question.judge_hint())
        lines += [
            f"- {json.dumps(str(option.value), ensure_ascii=False)}: {option.label}"
            + f". {option.meaning}" * bool(option.meaning)
            for option in (field.options if question.offered else ())
        ]
    return "\n".join(lines)


def read_ratings(fields: Sequence[Field], reply: str) -> Ratings | None:
    """None if it is not a whole, valid form. Answer 1 is the one that the judge saw first."""
    try:
        given = json.loads(_FENCE.sub(r"\1", split_reasoning(reply).final.strip()))
        response = {field.name: field.question.from_judge(given[field.name]) for field in fields}
        return read_response(fields, response, swapped=False)
    except (ValueError, KeyError, TypeError, RecursionError, Refusal):
        return None


def verdict_of(form: FormDefinition, analysis: AnalysisSection, ratings: Ratings | None) -> str:
    """By the rule that the experts' ratings go through."""
    if ratings is None:
        return UNREADABLE
    if form.kind == "pairwise":
        asked = (question for question in form.questions if question.is_preference)
        vote = ratings.get((max(asked, key=lambda question: question.primary).name, "pair"))
        return {"both_bad": "tie", CANNOT_JUDGE: UNREADABLE}.get(str(vote), str(vote or UNREADABLE))
    good = [
        None
        if (value := ratings.get((question.name, "answer_1"), CANNOT_JUDGE)) == CANNOT_JUDGE
        else is_good(value, question.favourable, analysis.good_from.get(question.name))
        for question in form.questions
        if question.name in analysis.passes
    ]
    return "fail" if False in good else UNREADABLE if None in good else "pass"
