"""A form as a reviewer sees it, in terms of sides, and its one translation into ratings."""

from collections.abc import Collection, Mapping, Sequence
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

    def key(self, *, swapped: bool) -> tuple[str, Target]:
        """Where its value stands among the ratings."""
        return self.question.name, _answers_by_side(swapped)[self.side] if self.side else "pair"

    def in_words(self, value: Value, *, swapped: bool) -> str:
        """A stored value, as it would read on this page."""
        if self.question.type == "text":
            return str(value)
        if self.question.type == "preference":
            sides = {str(answer): side for side, answer in _answers_by_side(swapped).items()}
            value = sides.get(str(value), value)
        label = next(option.label for option in self.options if option.value == value)
        return f"{value}: {label}" if self.question.type == "scale" else label


def _answers_by_side(swapped: bool) -> dict[str, Target]:
    return {"a": "answer_2", "b": "answer_1"} if swapped else {"a": "answer_1", "b": "answer_2"}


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


def read_response(fields: Collection[Field], response: Response, *, swapped: bool) -> Ratings:
    """Check a response and decode its sides to answers. This is the only place that does."""
    answer_on = _answers_by_side(swapped)
    ratings: Ratings = {}
    problems = {}
    for field in fields:
        try:
            values = _read_field(field, response.get(field.name, ()))
        except Refusal as problem:
            problems[field.name] = f"{problem} “{field.title}”"
            continue
        for question, value in values.items():
            if field.question.type == "preference":
                value = answer_on.get(str(value), value)
            ratings[question, field.key(swapped=swapped)[1]] = value
    if problems:
        raise InvalidResponse(problems)
    return ratings


@dataclass(frozen=True)
class Comparison:
    headings: list[str]
    rows: list[tuple[str, list[str]]]  # a question, and what each review says


def side_by_side(
    form: FormDefinition, reviews: Mapping[str, Ratings], *, swapped: bool
) -> Comparison:
    """Reviews in words, with answers A and B as they stand on the reader's own page."""
    rows = []
    for field in fields_of(form.flattened()):
        values = [ratings.get(field.key(swapped=swapped)) for ratings in reviews.values()]
        said = ["" if value is None else field.in_words(value, swapped=swapped) for value in values]
        if any(said):
            rows.append((field.title, said))
    return Comparison(list(reviews), rows)


def as_draft(form: FormDefinition, response: Response) -> Response:
    """What was entered in the form's own fields, unchecked."""
    return {
        field.name: [entered.replace("\0", "") for entered in response[field.name]]
        for field in fields_of(form)
        if field.name in response
    }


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
