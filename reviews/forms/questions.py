"""What the questions of a form share. Each is of one of the classes in `question_types`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import exp
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, field_validator, model_validator
from pydantic_core import PydanticKnownError

from annotate.errors import Refusal
from cases.protocol import Label, Prose, Section
from reviews.forms.wording import N_

Target = Literal["pair", "answer_1", "answer_2"]
Indicator = Literal["task", "safety", "process", "uncertainty", "resources", "generalisation"]
Value = int | float | str
Ratings = dict[tuple[str, Target], Value]  # by question and target

SEVERE_HARM = 3
CANNOT_JUDGE = "cannot_judge"
TYPES: dict[str, type["Question"]] = {}

# Settings that a type has only if it `takes` them, and what is said otherwise.
_NOT_TAKEN = {
    "options": "takes no options",
    "forced": "cannot be forced; only a preference can",
    "required": "cannot be optional; only text can",
    "codes": "takes no codes; only text does",
    "opposite_winners": "has no winners; only a preference has",
    "graded": "cannot be graded; only a preference can",
    **dict.fromkeys(("minimum", "maximum", "unit"), "takes no minimum, maximum or unit"),
    "each_step": "cannot be asked of each step; only a choice or yes_no that is always asked can",
    "escalate_from": "cannot escalate; only harm does",
}

NAME = r"^[a-z][a-z0-9_]{0,39}$"


@dataclass(frozen=True)
class Option:
    value: Value
    label: str
    meaning: str = ""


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
    """Making one gives the class of its type. Unless that says otherwise, one option is picked."""

    model_config = ConfigDict(defer_build=True)

    type_name: ClassVar[str]
    # The snapshot's type, which sets the level of measurement and how reviews are compared. A
    # "checklist" is rated as a yes_no for each option.
    reported_as: ClassVar[str]
    control: ClassVar[Literal["options", "number", "text"]] = "options"
    defaults: ClassVar[dict[str, Any]] = {}
    shorthands: ClassVar[dict[str, dict[str, Any]]] = {}  # further names, with their defaults
    takes: ClassVar[tuple[str, ...]] = ()
    takes_criteria: ClassVar[bool] = False  # Each case gives its options.
    spellings: ClassVar[dict[str, str]] = {}  # of its values, in a file of ratings
    is_mostly_good: ClassVar[bool] = False  # in simulations: most answers have no fault
    # In the editor: its name, its settings, those of a new one, and the words for `favourable`.
    title: ClassVar[str]
    edited: ClassVar[tuple[str, ...]] = ()
    beginning: ClassVar[dict[str, Any]] = {}
    good_ends: ClassVar[dict[str, str]] = {}

    name: Annotated[str, StringConstraints(pattern=NAME)]
    label: Label
    help: Prose = ""
    type: str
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

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        TYPES[cls.type_name] = cls

    def __new__(cls, /, **given: Any) -> Any:
        return super().__new__(_class_of(given)[0] if cls is Question else cls)

    @model_validator(mode="wrap")
    @classmethod
    def _of_its_type(cls, given: Any, validate: Any) -> Any:
        if not isinstance(given, dict):
            return validate(given)
        own, settings = _class_of(given)
        return validate(settings) if own is cls else own.model_validate(settings)

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in TYPES:
            *others, last = map(repr, TYPES)
            expected = f"{', '.join(others)} or {last}"
            raise PydanticKnownError("literal_error", {"expected": expected})
        return name

    @model_validator(mode="after")
    def _settings_fit_the_type(self) -> Self:
        fields = Question.model_fields
        faults = [
            (
                "needs at least two different options",
                "options" in self.takes and not 2 <= len(set(self.options)) == len(self.options),
            ),
            ("cannot have an option named cannot_judge", CANNOT_JUDGE in self.options),
            *self.faults().items(),
            *(
                (fault, name not in self.takes and getattr(self, name) != fields[name].default)
                for name, fault in _NOT_TAKEN.items()
            ),
            *self._faults_of_rules().items(),
        ]
        for fault, present in faults:
            if present:
                raise ValueError(f"the {self.type} question '{self.name}' {fault}")
        return self

    def faults(self) -> dict[str, object]:
        """What its type can find wrong with its settings, and whether each is so."""
        return {}

    def _faults_of_rules(self) -> dict[str, object]:
        return {
            "needs a favourable end to be primary": self.primary and self.favourable == "neither",
            "has no mean; only scales and numbers have": self.settle == "mean"
            and not self.has_mean,
            "must be a key question to be adjudicated": self.settle == "adjudication"
            and not self.key,
            "takes a gap or a cutoff, not both": self.gap and self.cutoff is not None,
            "has no two points that are this gap apart": self.gap and self.gap > self.span,
            "has no points on both sides of this cutoff": self.cutoff is not None
            and not self.is_cut_by(self.cutoff),
            "can open a dispute, so it must always be asked": self.when
            and (self.key or self.escalate_from),
            _NOT_TAKEN["each_step"]: self.each_step and self.when,
            "cannot be primary, since it is asked of each step": self.each_step and self.primary,
        }

    def check_condition(self, earlier: Mapping[str, "Question"]) -> None:
        if self.when is None:
            return
        trigger = earlier.get(self.when.question)
        if trigger is None or trigger.about != self.about or trigger.each_step:
            raise ValueError(
                f"'{self.name}' depends on '{self.when.question}', which must come before it "
                f"and be about the {self.about} too"
            )
        offered = trigger.conditions + [CANNOT_JUDGE] * trigger.cannot_judge
        if not set(self.when.values) <= set(offered):
            raise ValueError(f"'{self.name}' can depend only on these values: {offered}")

    @property
    def is_checklist(self) -> bool:
        return self.reported_as == "checklist"

    @property
    def is_text(self) -> bool:
        return self.reported_as == "text"

    @property
    def is_preference(self) -> bool:
        return self.reported_as == "preference"

    @property
    def is_harm(self) -> bool:
        return self.reported_as == "harm"

    @property
    def is_comment(self) -> bool:
        return self.is_text and not (self.key or self.codes)

    @property
    def has_verdict(self) -> bool:
        """A margin has none, since it may be of opposite winners."""
        return (self.key or not self.is_text) and not self.name.endswith(".margin")

    @property
    def has_mean(self) -> bool:
        return self.reported_as in ("scale", "number")

    @property
    def has_own_options(self) -> bool:
        """The study wrote them, so our catalogues do not translate them."""
        return bool(self.options)

    @property
    def parts(self) -> tuple[str, ...]:
        """What tells apart the further questions that it is rated as."""
        return ()

    @property
    def choices(self) -> tuple[Option, ...]:
        """The values that are stored, in scale order."""
        return tuple(Option(n, label) for n, label in enumerate(self.options, 1))

    @property
    def offered(self) -> tuple[Option, ...]:
        """What a page offers, in its order, but for "Cannot judge"."""
        return self.choices

    @property
    def conditions(self) -> list[Value]:
        """The values after which another question may be asked."""
        return [option.value for option in self.choices]

    @property
    def layout(self) -> str:
        return self.reported_as

    @property
    def span(self) -> float:
        """From its least value to its greatest."""
        return len(self.choices) - 1 if self.reported_as in ("scale", "harm") else 0

    def is_cut_by(self, cutoff: float) -> bool:
        return self.span > 0 and cutoff in [option.value for option in self.choices[1:]]

    def as_written(self) -> dict[str, Any]:
        """Its settings, without those that its type would have anyway."""
        usual = {name: field.default for name, field in type(self).model_fields.items()}
        usual |= self.defaults
        return {name: value for name, value in self.model_dump().items() if value != usual[name]}

    def settled_by(self, reviews: int) -> Literal["mean", "majority", "adjudication"]:
        if self.settle:
            return self.settle
        if self.key and (reviews <= 2 or self.is_text):
            return "adjudication"
        return "mean" if self.has_mean else "majority"

    def as_rated(self) -> list["Question"]:
        """With one value to a question, as it is stored, compared and reported."""
        return [self]

    def as_type(self, type_name: str, **changes: Any) -> "Question":
        settings: dict[str, Any] = vars(self) | {"type": type_name, "options": ()} | changes
        return TYPES[type_name].model_construct(**settings)

    def picked(self, entered: Sequence[str]) -> set[Value]:
        values = {str(option.value): option.value for option in self.offered}
        if not set(entered) <= values.keys():
            raise Refusal(N_("Choose from the options."))
        return {values[each] for each in entered}

    def read(self, entered: Sequence[str]) -> dict[str, Value]:
        """What a page sent, as the value of each question that it is rated as."""
        if len(picked := self.picked(entered)) != 1:
            raise Refusal(N_("Choose one option."))
        return {self.name: picked.pop()}

    def from_cell(self, text: str) -> Value:
        """A value in a file of ratings, where it has no options to match."""
        return self.read([text])[self.name]

    def in_words(self, value: Value, label: str) -> str:
        """A stored value. The label is its option's, if it has one."""
        return label or f"{value} {self.unit}".strip()

    def judge_schema(self) -> dict[str, Any]:
        values = [str(option.value) for option in self.offered]
        return {"type": "string", "enum": values + [CANNOT_JUDGE] * self.cannot_judge}

    def judge_hint(self) -> str:
        return "One of:"

    def from_judge(self, given: Any) -> list[str]:
        """As a page would send it."""
        return [str(given)]

    def simulated(self, seen: Mapping[str, float], side: str) -> list[str]:
        """What a reviewer enters who has `seen` this quality in each side."""
        last = len(self.choices) - 1
        return [str(self.choices[min(int(self.height(seen[side]) * (last + 1)), last)].value)]

    def height(self, quality: float) -> float:
        """Where an answer of this quality stands among the values, from 0 to 1."""
        direction = -1 if self.favourable == "low" else 1
        return 1 / (1 + exp(-direction * (quality + 2 * self.is_mostly_good)))


def _class_of(given: dict[str, Any]) -> tuple[type[Question], dict[str, Any]]:
    """With its settings, and the defaults of its type."""
    name = str(given.get("type"))
    if own := TYPES.get(name):
        return own, own.defaults | given
    for own in TYPES.values():
        if name in own.shorthands:
            return own, own.shorthands[name] | given | {"type": own.type_name}
    return Question, given
