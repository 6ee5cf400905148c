"""The whole protocol: this package's sections on top of those of `cases`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from annotate.errors import Refusal
from cases.protocol import CasesProtocol, Label, Prose, Section, SystemFacts, validate
from reviews.forms.definition import FormDefinition
from reviews.forms.exercises import Exercise, Use
from reviews.forms.questions import Question
from reviews.forms.wording import N_
from reviews.protocol.analysis import AnalysisSection
from reviews.protocol.cards import CardsSection, RegistrationSection
from reviews.protocol.design import CHOSEN, DesignSection, aimed_question
from reviews.protocol.planning import PlanningSection

TEMPLATES = Path(__file__).parent / "templates"

DEFAULT_CONSENT = N_(
    "I take part of my own free will, and can stop at any time. My ratings, the time that they "
    "took and my professional background are stored, and may be published without my name.\n\n"
    "I will keep the cases and answers confidential, give my own opinion without conferring, and "
    "not try to find out who wrote an answer."
)
_Count = Annotated[int, Field(ge=1, le=100_000)]
_Minutes = Annotated[int, Field(ge=1, le=1440)]


class PanelSection(Section):
    consent: Annotated[Prose, StringConstraints(min_length=1)] = DEFAULT_CONSENT
    require: tuple[Literal["specialty", "language"], ...] = ()  # Otherwise they are preferred.


class TrainingSection(Section):
    instructions: Prose = ""
    pass_mark: Annotated[float, Field(gt=0, le=1)] = 0.8
    attempts: Annotated[int, Field(ge=1, le=100)] = 2
    check_share: Annotated[float, Field(ge=0, le=1)] = 0.05
    exercises: Annotated[tuple[Exercise, ...], Field(max_length=500)] = ()

    def of_use(self, use: Use) -> list[Exercise]:
        return [exercise for exercise in self.exercises if exercise.use == use]

    @property
    def comes_first(self) -> bool:
        """Whether there is anything to go through before the first item."""
        return bool(self.instructions or self.of_use("practice") or self.of_use("test"))


class BreaksSection(Section):
    items_a_sitting: _Count = 25
    minutes_a_sitting: _Minutes = 60
    items_a_day: _Count = 100
    minutes_a_day: _Minutes = 240
    break_minutes: _Minutes = 10
    item_minutes: _Minutes | None = None
    least_seconds: Annotated[int, Field(ge=0, le=3600)] = 0

    @model_validator(mode="after")
    def _an_item_can_be_done(self) -> Self:
        if self.item_minutes and self.least_seconds >= 60 * self.item_minutes:
            raise ValueError("least_seconds must be shorter than item_minutes")
        return self


class GuessSection(Section):
    when: Literal["end", "along", "never"] = "end"
    answers: Annotated[int, Field(ge=1)] = 10
    share: Annotated[float, Field(gt=0, le=1)] = 0.1


class Protocol(CasesProtocol):
    model_config = ConfigDict(extra="forbid")

    form: FormDefinition
    panel: PanelSection = PanelSection()
    training: TrainingSection = TrainingSection()
    design: DesignSection | None = None
    planning: PlanningSection = PlanningSection()
    breaks: BreaksSection = BreaksSection()
    guess: GuessSection = GuessSection()
    analysis: AnalysisSection = AnalysisSection()
    registration: RegistrationSection = RegistrationSection()
    cards: CardsSection = CardsSection()

    @model_validator(mode="after")
    def _sections_fit_the_form(self) -> Self:
        if self.planning.pairs != "all" and not self.pairwise:
            raise ValueError("planning.pairs needs a pairwise form")
        if self.form.case_alone and (self.guess.when != "never" or self.training.exercises):
            raise ValueError('form.case_alone needs guess.when = "never", and no exercises')
        self.analysis.check(self.form)
        choices = [
            question.name for question in self.form.questions if question.reported_as == "choice"
        ]
        if self.exam.question and (self.pairwise or self.exam.question not in choices):
            raise ValueError("exam.question must name a choice question of a rubric form")
        for number, exercise in enumerate(self.training.exercises, 1):
            try:
                exercise.accepted(self.form)
                exercise.turns()
            except (ValueError, Refusal) as misfit:
                raise ValueError(f"training.exercises[{number}]: {misfit}") from misfit
        return self

    @model_validator(mode="after")
    def _sections_fit_the_aim(self) -> Self:
        if self.design is None:
            return self
        name = self.design.question_in(self.form).name
        if chosen := self.planning.model_dump(include=set(CHOSEN), exclude_defaults=True):
            raise ValueError(f"an aim chooses planning.{next(iter(chosen))}, so leave that out")
        if self.exam.question:
            raise ValueError("an exam is scored by its key, so it takes no aim")
        if self.blinding.interim_looks:
            raise ValueError("a study with an aim makes its own looks: turn interim_looks off")
        if name in self.analysis.margins:
            raise ValueError(f"the aim tests '{name}', so its margin belongs in design.margin")
        return self

    @property
    def aimed(self) -> Question:
        if self.design is None:
            raise ValueError("The protocol has no aim.")
        return self.design.question_in(self.form)

    @property
    def open_to_an_aim(self) -> Question | None:
        """The question on which one would rest, if this kind of study can have one."""
        try:
            return None if self.form.case_alone or self.exam.question else aimed_question(self.form)
        except ValueError:
            return None

    @property
    def rates_whole_cases(self) -> bool:
        """One reviewer rates all of a case's answers, so that their leniency cancels."""
        return bool(self.design) and not self.pairwise and self.planning.same_case == "apart"

    def styled_like(self, other: "Protocol") -> Self:
        """One that names no style means that of the study at hand, whatever today's default."""
        if "style" in self.blinding.model_fields_set:
            return self
        blinding = self.blinding.model_copy(update={"style": other.blinding.style})
        return self.model_copy(update={"blinding": blinding})

    @property
    def pairwise(self) -> bool:
        return self.form.kind == "pairwise"

    @property
    def disputable(self) -> bool:
        return self.form.can_be_disputed(self.planning.most_reviews)

    @property
    def absence(self) -> timedelta:
        return timedelta(hours=self.planning.absent_hours)


class _Sealed(Section):
    systems: dict[Label, SystemFacts] = {}


@dataclass(frozen=True)
class ProtocolFile:
    protocol: Protocol
    systems: dict[str, SystemFacts] = field(default_factory=dict)

    def facts_of(self, names: Sequence[str]) -> dict[str, SystemFacts]:
        """What is to be sealed for a file's systems."""
        if unknown := self.systems.keys() - set(names):
            raise Refusal(
                f"The protocol's [systems] names {', '.join(sorted(unknown))}, "
                f"but the file's systems are: {', '.join(names)}."
            )
        facts = {name: self.systems.get(name, SystemFacts()) for name in names}
        missing = [name for name in names if not facts[name].guess_option]
        if 0 < len(missing) < len(names):
            raise Refusal(f"The protocol's [systems] has no guess_option for {', '.join(missing)}.")
        baselines = sum(system.baseline for system in facts.values())
        if baselines > 1 or (self.protocol.planning.pairs == "baseline" and not baselines):
            raise Refusal("Exactly one of the protocol's [systems] must have baseline = true.")
        return facts


def template_names() -> list[str]:
    return sorted(path.stem for path in TEMPLATES.glob("*.toml"))


def load_protocol(name_or_path: str) -> ProtocolFile:
    """Read one of the templates by name, or a protocol file."""
    is_template = name_or_path in template_names()
    path = TEMPLATES / f"{name_or_path}.toml" if is_template else Path(name_or_path)
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise Refusal(
            f"{name_or_path} is not a template ({', '.join(template_names())}), "
            f"and cannot be read as a protocol file: {error.strerror}."
        ) from error
    except ValueError as error:
        raise Refusal(f"{path.name} is not TOML in UTF-8: {error}.") from error
    return read_protocol(text, path.name)


def read_protocol(text: str, source: str) -> ProtocolFile:
    try:
        document: dict[str, Any] = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{source} is not TOML: {error}.") from error
    document.pop("template", None)  # A template's card, which a copy of its file may still have.
    sealed = validate(_Sealed, {"systems": document.pop("systems", {})}, source)
    return ProtocolFile(validate(Protocol, document, source), sealed.systems)
