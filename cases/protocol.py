"""The protocol document, and the sections of it that this package owns."""

import datetime
import marshal
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, TypeVar, cast

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from annotate.errors import Refusal
from cases.normalise.values import DEFAULT_STYLE, Style

_NO_NUL = r"^[^\x00]*$"
Label = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=_NO_NUL)
]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=20_000, pattern=_NO_NUL)]


class Section(BaseModel):
    """A misspelt setting is an error, never a silent default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def stored(cls, document: Mapping[str, Any]) -> Self:
        """From JSON in the database. A page needs it several times, so it is validated once."""
        # Version 2 gives equal documents equal bytes.
        return cast(Self, _read_stored(cls, marshal.dumps(cast(Any, document), 2)))


@lru_cache(maxsize=64)
def _read_stored(section: type[Section], packed: bytes) -> Section:
    return section(**marshal.loads(packed))


class StudySection(Section):
    title: Label = "Review of medical answers"
    instructions: Prose = ""
    pilot: bool = False  # Only then may a coordinator who holds the key rate.
    second_factor: bool = False  # Every member must have one.


class BlindingSection(Section):
    # "uniform" is for forms that rate presentation: headings, lists and tables are then judged.
    style: Style = DEFAULT_STYLE
    # For forms that rate communication: openers and sign-offs are then part of what is judged.
    keep_courtesies: bool = False
    interim_looks: bool = False


class ExamSection(Section):
    """With `question` set, answers are scored against each case's reference, which is its key."""

    question: str = ""  # of the form, by which reviewers say what an unclear answer chooses
    right: Annotated[float, Field(gt=0)] = 1
    wrong: float = 0
    blank: float = 0
    # Those after this many are reserves, which replace annulled questions in their order.
    scored_questions: Annotated[int, Field(ge=1)] | None = None


KINDS = {"model": "Model", "clinician": "Clinician", "assisted": "Clinician with a model"}


class SystemSnapshot(Section):
    """Exactly what was tested. After the launch, one that is stated never changes."""

    version: Annotated[Prose, StringConstraints(max_length=200)] = ""
    prompt: Prose = ""
    temperature: Annotated[float, Field(ge=0)] | None = None
    tools: Annotated[Prose, StringConstraints(max_length=1000)] = ""
    date: datetime.date | None = None  # of its answers

    @property
    def snapshot(self) -> dict[str, Any]:
        """As much as is stated, as JSON."""
        own = set(SystemSnapshot.model_fields)
        return self.model_dump(mode="json", include=own, exclude_defaults=True)


class SystemFacts(SystemSnapshot):
    """What a protocol file says of one system. It goes into the key, not the stored protocol."""

    guess_option: Label | None = None  # The key has its name for none, which is never offered.
    affiliations: tuple[Label, ...] = ()
    baseline: bool = False
    kind: Literal["", "model", "clinician", "assisted"] = ""
    cutoff: datetime.date | None = None  # of its training data


class CasesProtocol(Section):
    model_config = ConfigDict(extra="ignore")  # The other sections belong to higher packages.

    format: Literal[1]
    study: StudySection = StudySection()
    blinding: BlindingSection = BlindingSection()
    exam: ExamSection = ExamSection()


S = TypeVar("S", bound=Section)


def validate(section: type[S], document: Mapping[str, Any], source: str) -> S:
    """Check a document, or refuse it with every problem and where it stands."""
    try:
        return section.model_validate(document)
    except ValidationError as error:
        problems = [_describe(problem) for problem in error.errors()]
        raise Refusal(f"{source}: {'; '.join(problems)}.") from error


def _describe(problem: Mapping[str, Any]) -> str:
    place = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
    cause = {"extra_forbidden": "there is no such setting", "missing": "this is required"}.get(
        problem["type"], problem["msg"].removeprefix("Value error, ")
    )
    return f"{place.lstrip('.')}: {cause}" if place else cause
