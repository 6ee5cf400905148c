"""What was entered in a form, and its one translation into ratings."""

import re
from collections.abc import Collection, Mapping, Sequence

from annotate.errors import Refusal
from reviews.forms.fields import MUCH, Field, answers_by_side
from reviews.forms.icd10 import read_code
from reviews.forms.questions import CANNOT_JUDGE, Question, Ratings, Value
from reviews.forms.wording import N_

Response = Mapping[str, Sequence[str]]  # by field name

MAX_TEXT = 5_000
# "1,250" and "1.250" are refused: each is a fraction in half of the world, a thousand in the rest.
_NUMBER = re.compile(r"-?(?![1-9]\d{0,2}[.,]\d{3}$)\d{1,15}(?:[.,]\d{1,9})?", re.ASCII)


class InvalidResponse(Refusal):
    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(" ".join(problems.values()))
        self.problems = problems  # by field name, and not yet translated


def read_response(fields: Collection[Field], response: Response, *, swapped: bool) -> Ratings:
    """Check a response and decode its sides to answers. This is the only place that does."""
    answer_on = answers_by_side(swapped)
    ratings: Ratings = {}
    problems = {}
    for field in fields:
        if not is_asked(field, response):
            continue
        try:
            values = _read_field(field, response.get(field.name, ()))
        except Refusal as problem:
            problems[field.name] = str(problem)
            continue
        for question, value in values.items():
            if field.question.type == "preference":
                value = answer_on.get(str(value), value)
            ratings[question, field.key(swapped=swapped)[1]] = value
    if problems:
        raise InvalidResponse(problems)
    return ratings


def is_asked(field: Field, response: Response) -> bool:
    if field.trigger is None:
        return True
    chosen = response.get(field.trigger.name, ())
    is_triggered = any(str(option.value) in chosen for option in field.triggers)
    return is_triggered and is_asked(field.trigger, response)


def read_text(entered: Sequence[str]) -> str:
    # Browsers send line breaks as CRLF, and PostgreSQL cannot store NUL.
    text = "\n".join(entered).replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > MAX_TEXT:
        raise Refusal(N_("Shorten this to 5,000 characters or fewer."))
    return text


def _read_field(field: Field, entered: Sequence[str]) -> dict[str, Value]:
    question = field.question
    if question.type == "text":
        text = read_text(entered)
        if question.required and not text:
            raise Refusal(N_("Write something here."))
        if question.codes and text:
            text = read_code(text)
        # That there is no alternative is an opinion too.
        return {question.name: text} if text or question.key else {}
    if question.cannot_judge and CANNOT_JUDGE in entered:
        if any(other.strip() for other in entered if other != CANNOT_JUDGE):
            raise Refusal(N_("Give an answer or choose “Cannot judge”, but not both."))
        return {question.name: CANNOT_JUDGE}
    if question.type == "number":
        return {question.name: read_number(question, read_text(entered))}
    offered = {str(option.value): option.value for option in field.options}
    if not set(entered) <= offered.keys():
        raise Refusal(N_("Choose from the options."))
    if question.is_checklist:
        return {
            rated.name: "yes" if option in entered else "no"
            for rated, option in zip(question.as_rated(), offered, strict=True)
        }
    if len(set(entered)) != 1:
        raise Refusal(N_("Choose one option."))
    if question.graded and entered[0] != "tie":
        winner, margin = (rated.name for rated in question.as_rated())
        return {winner: entered[0].removesuffix(MUCH), margin: 1 + entered[0].endswith(MUCH)}
    return {question.name: offered[entered[0]]}


def read_number(question: Question, text: str) -> int | float:
    if not _NUMBER.fullmatch(text := text.replace("−", "-")):
        raise Refusal(N_("Enter a number, such as 1250 or 2.5, with no thousands separator."))
    number = float(text.replace(",", "."))
    if not (question.minimum or 0) <= number <= (question.maximum or 0):
        raise Refusal(N_("Enter a number within the range shown."))
    return int(number) if number.is_integer() else number
