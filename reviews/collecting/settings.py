from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from cases.protocol import Label, Prose, Section
from reviews.encounters import prompts

LimitName = Literal["max_tokens", "max_completion_tokens"]
_Price = Annotated[float, Field(ge=0, le=1_000_000)]

# The consent and the cap were given for the rest of a model's settings.
MENDABLE = {"model", "temperature", "token_limit", "limit_name"}


class CallSettings(Section):
    endpoint: Label  # a name from the installation's list, and never an address
    model: Label
    prompt: Prose = ""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None  # Reasoning models take none.
    token_limit: Annotated[int, Field(ge=1, le=200_000)]
    limit_name: LimitName | None = None  # else by the host
    price_in: _Price  # for a million tokens
    price_out: _Price

    def cost_of(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.price_in + tokens_out * self.price_out) / 1_000_000


class ModelSettings(CallSettings):
    runs: Annotated[int, Field(ge=1, le=50)] = 1
    guess_option: Label | None = None
    affiliations: tuple[Label, ...] = ()


class JudgeSettings(CallSettings):
    prompt: Annotated[Prose, StringConstraints(min_length=1)]
    own_system: Annotated[Prose, StringConstraints(max_length=200)] = ""


class PatientSettings(CallSettings):
    prompt: Prose = prompts.PATIENT  # The story follows it.


class LaboratorySettings(CallSettings):
    prompt: Prose = prompts.LABORATORY  # for inventing a result
    with_reference: bool = False


class EncounterSettings(Section):
    max_turns: Annotated[int, Field(ge=1, le=200)] = 20
    budget: Annotated[float, Field(gt=0, le=1e9)] | None = None
    invent_results: bool = False
    patient: PatientSettings | None = None
    laboratory: LaboratorySettings | None = None

    @model_validator(mode="after")
    def _somebody_invents(self) -> Self:
        if self.invent_results and not self.laboratory:
            raise ValueError("invent_results needs a model under [encounter.laboratory]")
        return self

    @property
    def models(self) -> dict[str, CallSettings]:
        """By their role."""
        roles = {"patient": self.patient, "laboratory": self.laboratory}
        return {role: given for role, given in roles.items() if given}


class WritingSettings(Section):
    instructions: Prose = ""
    resources: Annotated[
        tuple[Annotated[Label, Field(max_length=80)], ...], Field(max_length=10)
    ] = ()
    assisted: bool = False  # A model is among the resources.
    guess_option: Label | None = None
