"""What was entered in a form, and its one translation into ratings."""

from collections.abc import Collection, Mapping, Sequence

from annotate.errors import Refusal
from reviews.forms.fields import Field, answers_by_side
from reviews.forms.questions import CANNOT_JUDGE, Question, Ratings, Value
from reviews.forms.wording import N_

Response = Mapping[str, Sequence[str]]  # by field name

MAX_TEXT = 5_000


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
            values = _read(field.question, response.get(field.name, ()))
        except Refusal as problem:
            problems[field.name] = str(problem)
            continue
        for question, value in values.items():
            if field.question.is_preference:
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


def _read(question: Question, entered: Sequence[str]) -> dict[str, Value]:
    if not (question.cannot_judge and CANNOT_JUDGE in entered):
        return question.read(entered)
    if any(other.strip() for other in entered if other != CANNOT_JUDGE):
        raise Refusal(N_("Give an answer or choose “Cannot judge”, but not both."))
    return {question.name: CANNOT_JUDGE}
