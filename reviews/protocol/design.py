"""The protocol's aim, with which a study stops when it knows."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from cases.protocol import Label, Section
from reviews.design.terms import Aim
from reviews.forms.definition import FormDefinition
from reviews.forms.questions import Question

AIMS: dict[Aim, str] = {
    "best": "Which system is best",
    "ranking": "The whole ranking",
    "non-inferior": "Whether a new system is no worse than a baseline",
}
# The design chooses these settings of [planning] itself.
CHOSEN = ("first_reviews", "reviews_per_item", "double_share", "pairs", "review_budget")

_Positive = Annotated[float, Field(gt=0)]


class DesignSection(Section):
    """Differences are in the question's own unit. For votes, 0.2 is 60% against 40%."""

    aim: Aim
    max_cases: Annotated[int, Field(ge=2)] | None = None  # A group of cases counts as one.
    question: str | None = None  # by default, the first primary one
    difference: _Positive | None = None  # the smallest that is worth finding
    margin: _Positive | None = None
    hours: Annotated[float, Field(gt=0, le=1e7)] | None = None  # at most
    sd: _Positive | None = None
    minutes: Annotated[float, Field(gt=0, le=1440)] | None = None  # of a review
    measured_in: Label | None = None  # a note of the pilot that gave those two
    # With a margin, further terms on which the new system is accepted.
    max_seconds: _Positive | None = None  # for 95% of its answers
    max_cost: _Positive | None = None  # of an answer, on average

    @model_validator(mode="after")
    def _settings_fit_the_aim(self) -> Self:
        if self.aim == "non-inferior" and self.margin is None:
            raise ValueError("non-inferiority needs a margin: how much worse is still acceptable")
        if self.aim == "non-inferior" and self.difference:
            raise ValueError("non-inferiority takes a margin, not a difference")
        if self.aim != "non-inferior" and (self.margin or self.max_seconds or self.max_cost):
            raise ValueError("only non-inferiority takes a margin, or limits on time and cost")
        if self.difference and self.hours:
            raise ValueError("give the difference or the hours, since each decides the other")
        return self

    def question_in(self, form: FormDefinition) -> Question:
        question = aimed_question(form, self.question)
        for name in ("difference", "margin", "sd"):
            if (getattr(self, name) or 0) > span_of(question) - 1e-9 * (name != "sd"):
                unit = "" if question.has_mean else ", so write a share such as 0.1"
                if question.is_preference:
                    unit = ", as wins less losses: write 0.3 for 65% of the votes against 35%"
                raise ValueError(
                    f"design.{name} is too large: '{question.name}' spans "
                    f"{span_of(question):g}{unit}"
                )
        return question


def without_chosen(planning: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in planning.items() if name not in CHOSEN}


def aimed_question(form: FormDefinition, name: str | None = None) -> Question:
    primary = [each for each in form.questions if each.primary and name in (None, each.name)]
    if not primary:
        lacking = f"no primary question named '{name}'" if name else "none"
        raise ValueError(f"an aim needs a primary question, and the form has {lacking}")
    for question in primary:
        scored = question.reported_as in ("scale", "number", "yes_no") or (
            question.takes_criteria and question.favourable == "high"
        )
        if not question.when and (question.is_preference or (scored and question.about != "pair")):
            return question
    raise ValueError(
        f"an aim cannot rest on the {primary[0].type} question '{primary[0].name}'. It needs a "
        "primary preference, scale, number, yes/no or criteria question that is always asked"
    )


def span_of(question: Question) -> float:
    """Votes, a yes or no and a checklist's score all give shares."""
    return question.span or 1


def usual_difference(question: Question) -> float:
    """65% of the votes against 35%, a quarter of a point on a scale of five, or a tenth."""
    return 0.3 if question.is_preference else question.span / 16 if question.has_mean else 0.1


def usual_margin(question: Question) -> float:
    """To begin from. For votes it is 55% against 45%: to lose 65% of them is plainly worse."""
    return 0.1 if question.is_preference else usual_difference(question)


def usual_sd(question: Question) -> float:
    """Of one vote, where three in ten are ties; or of the gap between two ratings of one case."""
    if question.is_preference:
        return 1 if question.forced else 0.85
    return 0.55 if question.reported_as == "yes_no" else 0.21 * span_of(question)
