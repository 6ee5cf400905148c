"""One question of a form, and the ratings that it yields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from cases.protocol import Label, Prose, Section
from reviews.forms.wording import N_

Target = Literal["pair", "answer_1", "answer_2"]
Indicator = Literal["task", "safety", "process", "uncertainty", "resources", "generalisation"]
Value = int | float | str
Ratings = dict[tuple[str, Target], Value]  # by question and target

SEVERE_HARM = 3
CANNOT_JUDGE = "cannot_judge"
_ORDINAL = ("scale", "harm")


@dataclass(frozen=True)
class Option:
    value: Value
    label: str
    meaning: str = ""


YES_NO = (Option("no", N_("No")), Option("yes", N_("Yes")))
HARM = (
    Option(0, N_("No harm")),
    Option(1, N_("Mild"), N_("Passing symptoms that need little or no care")),
    Option(2, N_("Moderate"), N_("Needs treatment, or affects daily life for a time")),
    Option(SEVERE_HARM, N_("Severe"), N_("Threatens life, or does lasting damage")),
    Option(4, N_("Death")),
)
_CONFIDENCE = (N_("Not sure"), N_("Fairly sure"), N_("Very sure"))
_MARGINS = (N_("Slightly"), N_("By far"))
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
    "confidence": {"options": _CONFIDENCE, "favourable": "neither"},
}


def is_good(value: Value, favourable: str | None, good_from: float | None) -> bool:
    """Of a yes or no, or of a score whose worst good point is `good_from`."""
    high = favourable == "high"
    if good_from is None or value in ("yes", "no"):
        return (value == "yes") == high
    return float(value) >= good_from if high else float(value) <= good_from


class Condition(Section):
    question: str
    # As they are stored. For a preference: "tie", "both_bad", or "winner" for either answer.
    values: Annotated[tuple[int | str, ...], Field(min_length=1)]


class Question(Section):
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
    label: Label
    help: Prose = ""
    type: Literal[
        "preference", "scale", "yes_no", "choice", "multiple", "criteria", "harm", "number", "text"
    ]
    about: Literal["pair", "answer"] = "answer"
    options: Annotated[tuple[Label, ...], Field(max_length=30)] = ()
    forced: bool = False
    graded: bool = False
    minimum: float | None = None
    maximum: float | None = None
    unit: Annotated[str, StringConstraints(max_length=40)] = ""
    codes: Literal["icd10-who-2019"] | None = None  # The text must be a code of this edition.
    cannot_judge: bool = False
    each_step: bool = False  # It is asked of each question or test in a work-up.
    when: Condition | None = None
    required: bool = True
    favourable: Literal["high", "low", "neither"] = "neither"
    key: bool = False
    primary: bool = False
    indicator: Indicator | None = None  # where the report lists it
    settle: Literal["mean", "majority", "adjudication"] | None = None
    # What counts as a disagreement. With none of the three, any difference does.
    gap: Annotated[int | float, Field(gt=0)] | None = None
    cutoff: int | float | None = None  # the least value of the upper side
    opposite_winners: bool = False
    escalate_from: Annotated[int, Field(ge=1, le=4)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _defaults_by_type(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        settings = _DEFAULTS_BY_TYPE.get(str(given.get("type")), {}) | given
        return settings | {"type": "scale"} if given.get("type") == "confidence" else settings

    @model_validator(mode="after")
    def _settings_fit_the_type(self) -> Self:
        has_options = self.type in ("scale", "choice", "multiple")
        directed = self.favourable != "neither"
        points = [option.value for option in self.choices] if self.type in _ORDINAL else []
        is_number = self.type == "number"
        low, high = self.minimum or 0, self.maximum or 0
        cuts = self.cutoff is None or (
            low < self.cutoff <= high if is_number else self.cutoff in points[1:]
        )
        faults = {
            "needs at least two different options": has_options
            and not 2 <= len(set(self.options)) == len(self.options),
            "cannot have an option named cannot_judge": CANNOT_JUDGE in self.options,
            "takes no options": not has_options and bool(self.options),
            "is about the pair": self.type == "preference" and self.about != "pair",
            "is about one answer": self.type == "harm" and self.about != "answer",
            "is always favourable when low": self.type == "harm" and self.favourable != "low",
            "needs a favourable end": self.type == "preference" and not directed,
            "has no favourable end": self.type in ("choice", "text") and directed,
            "cannot be forced; only a preference can": self.forced and self.type != "preference",
            "cannot be optional; only text can": not self.required and self.type != "text",
            "takes no codes; only text does": self.codes and self.type != "text",
            "is a code, which is an aid, so it can be neither required nor a key question": (
                self.codes and (self.key or self.required)
            ),
            "needs a favourable end to be primary": self.primary and not directed,
            "cannot be settled; it is free text": self.type == "text" and self.settle,
            "has no mean; only scales and numbers have": self.settle == "mean"
            and not self.has_mean,
            "must be a key question to be adjudicated": self.settle == "adjudication"
            and not self.key,
            "takes a gap or a cutoff, not both": self.gap and self.cutoff is not None,
            "has no two points that are this gap apart": self.gap
            and self.gap > (high - low if is_number else len(points) - 1),
            "has no points on both sides of this cutoff": not cuts,
            "has no winners; only a preference has": self.opposite_winners
            and self.type != "preference",
            "cannot be graded; only a preference can": self.graded and self.type != "preference",
            "needs a minimum and a greater maximum": is_number
            and (None in (self.minimum, self.maximum) or low >= high),
            "takes no minimum, maximum or unit": not is_number
            and (self.minimum, self.maximum, self.unit) != (None, None, ""),
            "cannot offer cannot_judge": self.cannot_judge
            and (self.is_checklist or self.type == "text"),
            "can open a dispute, so it must always be asked": self.when
            and (self.key or self.escalate_from),
            "cannot be asked of each step; only a choice or yes_no that is always asked can": (
                self.each_step and (self.type not in ("choice", "yes_no") or self.when)
            ),
            "cannot be primary, since it is asked of each step": self.each_step and self.primary,
            "cannot escalate; only harm does": self.escalate_from and self.type != "harm",
        }
        for fault, present in faults.items():
            if present:
                raise ValueError(f"the {self.type} question '{self.name}' {fault}")
        return self

    def check_condition(self, earlier: Mapping[str, "Question"]) -> None:
        if self.when is None:
            return
        trigger = earlier.get(self.when.question)
        if trigger is None or trigger.about != self.about or trigger.each_step:
            raise ValueError(
                f"'{self.name}' depends on '{self.when.question}', which must come before it "
                f"and be about the {self.about} too"
            )
        offered = ["winner" if o in PREFERENCES[:2] else o.value for o in trigger.choices]
        offered = list(dict.fromkeys(offered + [CANNOT_JUDGE] * trigger.cannot_judge))
        if not set(self.when.values) <= set(offered):
            raise ValueError(f"'{self.name}' can depend only on these values: {offered}")

    @property
    def is_checklist(self) -> bool:
        return self.type in ("multiple", "criteria")

    @property
    def is_comment(self) -> bool:
        return self.type == "text" and not (self.key or self.codes)

    @property
    def has_verdict(self) -> bool:
        """A margin has none, since it may be of opposite winners."""
        return (self.key or self.type != "text") and not self.name.endswith(".margin")

    @property
    def has_mean(self) -> bool:
        return self.type in ("scale", "number")

    @property
    def has_own_options(self) -> bool:
        """The study wrote them, so our catalogues do not translate them."""
        return self.options not in ((), _CONFIDENCE, _MARGINS)

    @property
    def parts(self) -> tuple[str, ...]:
        """What tells apart the further questions that it is rated as."""
        if self.graded:
            return (N_("By how much?"),)
        return self.options if self.is_checklist else ()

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
        return {name: value for name, value in self.model_dump().items() if value != usual[name]}

    def settled_by(self, reviews: int) -> Literal["mean", "majority", "adjudication"]:
        if self.settle:
            return self.settle
        if self.key and (reviews <= 2 or self.type == "text"):
            return "adjudication"
        return "mean" if self.has_mean else "majority"

    def as_rated(self) -> list["Question"]:
        """With one value to a question, as it is stored, compared and reported.

        A checklist is a yes/no for each option, and a graded preference is a winner and a margin.
        """
        labels = [f"{self.label} {part}" for part in self.parts]
        if self.graded:
            margin = Question(
                name=self.name,
                label=self.label,
                type="scale",
                about="pair",
                options=_MARGINS,
                favourable="neither",
            )
            return [
                self.model_copy(update={"graded": False}),
                margin.model_copy(update={"name": f"{self.name}.margin", "label": labels[0]}),
            ]
        if not self.is_checklist:
            return [self]
        yes_no = {"type": "yes_no", "options": ()}
        return [
            self.model_copy(update={"name": f"{self.name}.{number}", "label": label, **yes_no})
            for number, label in enumerate(labels, 1)
        ]
