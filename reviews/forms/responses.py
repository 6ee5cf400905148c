"""A form as a reviewer sees it, in terms of sides, and its one translation into ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from annotate.errors import Refusal
from reviews.forms.definition import FormDefinition, Option, Question, Ratings, Target, Value

Side = Literal["a", "b"]
Response = Mapping[str, Sequence[str]]  # what was entered, by field name

MAX_TEXT = 5_000

_PREFERENCES_BY_SIDE = (
    Option("a", "Answer A"),
    Option("b", "Answer B"),
    Option("tie", "Tie"),
    Option("both_bad", "Both are bad"),
)


class InvalidResponse(Refusal):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(problems.values()))
        self.problems = problems  # by field name


@dataclass(frozen=True)
class Field:
    """One question asked of one side, or of the pair."""

    question: Question
    side: Side | None
    title: str  # tells it from its twin on the other side

    @property
    def name(self) -> str:
        return f"{self.side or 'pair'}-{self.question.name}"

    @property
    def options(self) -> tuple[Option, ...]:
        choices = self.question.choices
        if self.question.type == "preference":
            return _PREFERENCES_BY_SIDE[: len(choices)]
        return choices[::-1] if self.question.type == "yes_no" else choices


def fields_of(form: FormDefinition) -> list[Field]:
    """In the order of the page: side A, side B, then the pair."""
    about_answers = [question for question in form.questions if question.about == "answer"]
    if form.kind == "rubric":
        return [Field(question, "a", question.label) for question in about_answers]
    sides: tuple[Side, ...] = ("a", "b")
    return [
        Field(question, side, f"Answer {side.upper()}: {question.label}")
        for side in sides
        for question in about_answers
    ] + [Field(q, None, q.label) for q in form.questions if q.about == "pair"]


def read_response(form: FormDefinition, response: Response, *, swapped: bool) -> Ratings:
    """Check a response and decode its sides to answers. This is the only place that does."""
    answer_on: dict[str, Target] = (
        {"a": "answer_2", "b": "answer_1"} if swapped else {"a": "answer_1", "b": "answer_2"}
    )
    ratings: Ratings = {}
    problems = {}
    for field in fields_of(form):
        try:
            values = _read_field(field, response.get(field.name, ()))
        except Refusal as problem:
            problems[field.name] = f"{problem} “{field.title}”"
            continue
        for question, value in values.items():
            if field.question.type == "preference":
                value = answer_on.get(str(value), value)
            ratings[question, answer_on[field.side] if field.side else "pair"] = value
    if problems:
        raise InvalidResponse(problems)
    return ratings


def read_text(entered: Sequence[str]) -> str:
    # Browsers send line breaks as CRLF, and PostgreSQL cannot store NUL.
    text = "\n".join(entered).replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > MAX_TEXT:
        raise Refusal(f"Use at most {MAX_TEXT:,} characters, not {len(text):,}, for")
    return text


def _read_field(field: Field, entered: Sequence[str]) -> dict[str, Value]:
    question = field.question
    if question.type == "text":
        text = read_text(entered)
        if question.required and not text:
            raise Refusal("Write something for")
        return {question.name: text} if text else {}
    offered = {str(option.value): option.value for option in field.options}
    if not set(entered) <= offered.keys():
        raise Refusal("Choose from the options for")
    if question.type == "multiple":
        return {
            rated.name: "yes" if option in entered else "no"
            for rated, option in zip(question.as_rated(), offered, strict=True)
        }
    if len(set(entered)) != 1:
        raise Refusal("Choose one option for")
    return {question.name: offered[entered[0]]}
