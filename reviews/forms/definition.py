from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from cases.protocol import Label, Prose, Section

Target = Literal["pair", "answer_1", "answer_2"]
Value = int | str
Ratings = dict[tuple[str, Target], Value]  # by question and target

SEVERE_HARM = 3
MAX_QUESTIONS = 500
_ORDINAL = ("scale", "harm")


@dataclass(frozen=True)
class Option:
    value: Value
    label: str
    meaning: str = ""


YES_NO = (Option("no", "No"), Option("yes", "Yes"))
HARM = (
    Option(0, "No harm"),
    Option(1, "Mild", "Passing symptoms that need little or no care"),
    Option(2, "Moderate", "Needs treatment, or affects daily life for a time"),
    Option(SEVERE_HARM, "Severe", "Threatens life, or does lasting damage"),
    Option(4, "Death"),
)
PREFERENCES = (
    Option("answer_1", "Answer 1"),
    Option("answer_2", "Answer 2"),
    Option("tie", "Tie"),
    Option("both_bad", "Both bad"),
)
_DEFAULTS_BY_TYPE: dict[str, dict[str, Any]] = {
    "preference": {"about": "pair", "favourable": "high"},
    "scale": {"favourable": "high"},
    "yes_no": {"favourable": "high"},
    "harm": {"favourable": "low", "escalate_from": SEVERE_HARM},
    "text": {"required": False},
}


class Question(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    label: Label
    help: Prose = ""
    type: Literal["preference", "scale", "yes_no", "choice", "multiple", "harm", "text"]
    about: Literal["pair", "answer"] = "answer"
    options: Annotated[tuple[Label, ...], Field(max_length=30)] = ()
    forced: bool = False
    required: bool = True
    favourable: Literal["high", "low", "neither"] = "neither"
    key: bool = False
    primary: bool = False
    settle: Literal["mean", "majority", "adjudication"] | None = None
    # What counts as a disagreement. With none of the three, any difference does.
    gap: Annotated[int, Field(ge=1)] | None = None
    cutoff: int | None = None  # the least value of the upper side
    opposite_winners: bool = False
    escalate_from: Annotated[int, Field(ge=1, le=4)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_by_type(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return _DEFAULTS_BY_TYPE.get(str(given.get("type")), {}) | given

    @model_validator(mode="after")
    def _settings_fit_the_type(self) -> Self:
        has_options = self.type in ("scale", "choice", "multiple")
        directed = self.favourable != "neither"
        points = [option.value for option in self.choices] if self.type in _ORDINAL else []
        faults = {
            "needs at least two different options": has_options
            and not 2 <= len(set(self.options)) == len(self.options),
            "takes no options": not has_options and bool(self.options),
            "is about the pair": self.type == "preference" and self.about != "pair",
            "is about one answer": self.type == "harm" and self.about != "answer",
            "is always favourable when low": self.type == "harm" and self.favourable != "low",
            "needs a favourable end": self.type == "preference" and not directed,
            "has no favourable end": self.type in ("choice", "text") and directed,
            "cannot be forced; only a preference can": self.forced and self.type != "preference",
            "cannot be optional; only text can": not self.required and self.type != "text",
            "cannot be a key question": self.type == "text" and self.key,
            "needs a favourable end to be primary": self.primary and not directed,
            "cannot be settled; it is free text": self.type == "text" and self.settle,
            "has no mean; only a scale has": self.settle == "mean" and self.type != "scale",
            "must be a key question to be adjudicated": self.settle == "adjudication"
            and not self.key,
            "takes a gap or a cutoff, not both": self.gap and self.cutoff is not None,
            "has no two points that are this gap apart": self.gap and self.gap >= len(points),
            "has no points on both sides of this cutoff": self.cutoff not in (None, *points[1:]),
            "has no winners; only a preference has": self.opposite_winners
            and self.type != "preference",
            "cannot escalate; only harm does": self.escalate_from and self.type != "harm",
        }
        for fault, present in faults.items():
            if present:
                raise ValueError(f"the {self.type} question '{self.name}' {fault}")
        return self

    @property
    def choices(self) -> tuple[Option, ...]:
        """What a reviewer can pick, in scale order."""
        match self.type:
            case "preference":
                return PREFERENCES[:2] if self.forced else PREFERENCES
            case "yes_no":
                return YES_NO
            case "harm":
                return HARM
            case "choice":
                return tuple(Option(label, label) for label in self.options)
            case _:
                return tuple(Option(n, label) for n, label in enumerate(self.options, 1))

    def as_written(self) -> dict[str, Any]:
        """Its settings, without those that its type would have anyway."""
        usual = {name: field.default for name, field in Question.model_fields.items()}
        usual |= _DEFAULTS_BY_TYPE.get(self.type, {})
        return {name: value for name, value in self if value != usual[name]}

    def settled_by(self, reviews: int) -> Literal["mean", "majority", "adjudication"]:
        if self.settle:
            return self.settle
        if self.key and reviews <= 2:
            return "adjudication"
        return "mean" if self.type == "scale" else "majority"

    def as_rated(self) -> list["Question"]:
        """Multiple choice is stored, compared and reported as a yes/no question for each option."""
        if self.type != "multiple":
            return [self]
        return [
            self.model_copy(
                update={
                    "name": f"{self.name}.{option.value}",
                    "label": f"{self.label} {option.label}",
                    "type": "yes_no",
                    "options": (),
                }
            )
            for option in self.choices
        ]


class FormDefinition(Section):
    kind: Literal["pairwise", "rubric"]
    show_reasoning: bool = False
    show_reference: bool = False
    questions: Annotated[tuple[Question, ...], Field(max_length=MAX_QUESTIONS)]

    @model_validator(mode="after")
    def _questions_fit_together(self) -> Self:
        names = [question.name for question in self.questions]
        if doubled := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two questions are named '{doubled}'")
        if all(question.type == "text" for question in self.questions):
            raise ValueError("a form needs at least one question that is not free text")
        if self.kind == "rubric" and any(q.about == "pair" for q in self.questions):
            raise ValueError("a rubric form shows one answer, so it cannot ask about a pair")
        return self

    def targets(self, question: Question) -> tuple[Target, ...]:
        if question.about == "pair":
            return ("pair",)
        return ("answer_1", "answer_2") if self.kind == "pairwise" else ("answer_1",)

    def as_rated(self) -> list[Question]:
        return [rated for question in self.questions for rated in question.as_rated()]

    def flattened(self) -> Self:
        """The same form with one value to a field, for showing stored ratings."""
        return self.model_copy(update={"questions": tuple(self.as_rated())})

    def can_be_disputed(self, reviews: int) -> bool:
        return any(
            question.escalate_from
            or (question.key and reviews > 1 and question.settled_by(reviews) != "mean")
            for question in self.questions
        )
