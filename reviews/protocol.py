"""The whole protocol: this package's sections on top of those of `cases`."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from annotate.errors import Refusal
from cases.protocol import CasesProtocol, Label, Section, validate
from reviews.forms.definition import FormDefinition

TEMPLATES = Path(__file__).parent / "protocol_templates"


class PlanningSection(Section):
    batch_cases: Annotated[int, Field(ge=1)] = 50
    repeat_share: Annotated[float, Field(ge=0, le=1)] = 0.1
    repeat_distance: Annotated[int, Field(ge=0)] = 5
    same_case: Literal["apart", "never"] = "apart"


class BreaksSection(Section):
    items_a_sitting: Annotated[int, Field(ge=1, le=100_000)] = 25
    items_a_day: Annotated[int, Field(ge=1, le=100_000)] = 100
    break_minutes: Annotated[int, Field(ge=1, le=1440)] = 10


class GuessSection(Section):
    when: Literal["end", "along", "never"] = "end"
    answers: Annotated[int, Field(ge=1)] = 10
    share: Annotated[float, Field(gt=0, le=1)] = 0.1


class Protocol(CasesProtocol):
    model_config = ConfigDict(extra="forbid")

    form: FormDefinition
    planning: PlanningSection = PlanningSection()
    breaks: BreaksSection = BreaksSection()
    guess: GuessSection = GuessSection()


class _Sealed(Section):
    """The part of a protocol file that names systems. It goes into the key, not the protocol."""

    guess_options: dict[Label, Label] = {}


@dataclass(frozen=True)
class ProtocolFile:
    protocol: Protocol
    guess_options: dict[str, str] = field(default_factory=dict)

    def right_guesses(self, systems: Sequence[str]) -> dict[str, str]:
        """Each system's guess option: as declared, or else its name."""
        if not self.guess_options:
            return {system: system for system in systems}
        if missing := [system for system in systems if system not in self.guess_options]:
            raise Refusal(f"The protocol's [guess_options] lacks: {', '.join(missing)}.")
        return {system: self.guess_options[system] for system in systems}


def template_names() -> list[str]:
    return sorted(path.stem for path in TEMPLATES.glob("*.toml"))


def load_protocol(name_or_path: str) -> ProtocolFile:
    """Read one of the templates by name, or a protocol file."""
    is_template = name_or_path in template_names()
    path = TEMPLATES / f"{name_or_path}.toml" if is_template else Path(name_or_path)
    try:
        document = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise Refusal(
            f"{name_or_path} is not a template ({', '.join(template_names())}), "
            f"and cannot be read as a protocol file: {error.strerror}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path.name} is not TOML in UTF-8: {error}.") from error
    sealed = validate(_Sealed, {"guess_options": document.pop("guess_options", {})}, path.name)
    return ProtocolFile(validate(Protocol, document, path.name), sealed.guess_options)
