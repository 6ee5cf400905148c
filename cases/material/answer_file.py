from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from cases.material.chart import Chart
from cases.material.parts import Part


@dataclass(frozen=True)
class Conduct:
    """How an encounter went."""

    turns: int
    limit: str  # "turns" or "budget", if it reached one and was asked for its diagnosis
    slips: dict[str, int]  # as in `reviews.encounters.turns`
    # How often the diagnosis was named to it.
    told_by_patient: int
    told_by_results: int
    # Whether its "value" and its "write" were as expected, where the task states them.
    as_expected: dict[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Origin:
    """How an answer came about, where the study collected it itself."""

    outcome: str  # answered, refused, empty or cut_off
    # Of a model, as its endpoint gave them.
    version: str = ""
    finish_reason: str = ""
    tokens_in: int | None = None
    tokens_out: int | None = None
    resources: tuple[str, ...] | None = None  # that a person used
    encounter: Conduct | None = None

    @classmethod
    def stored(cls, given: Mapping[str, Any]) -> Self:
        resources, conduct = given["resources"], given.get("encounter")
        read = {
            "resources": None if resources is None else tuple(resources),
            "encounter": Conduct(**conduct) if conduct else None,
        }
        return cls(**{**given, **read})


@dataclass(frozen=True)
class Columns:
    """The user's choices. Whatever is left unset is recognised from the headers."""

    case: str | None = None
    question: str | None = None
    system: str | None = None
    answer: str | None = None
    systems: tuple[str, ...] = ()
    sheet: str | None = None
    all_sheets: bool = False
    header_row: int | None = None  # as a spreadsheet numbers it
    run: str | None = None
    author: str | None = None  # of the answer
    group: str | None = None
    fields: tuple[str, ...] = ()  # case fields, whatever their headers suggest
    shown: tuple[str, ...] = ()  # fields that reviewers see, as facts of the case
    ignored: tuple[str, ...] = ()
    system_name: str | None = None  # for answers whose file names no system
    questions_only: bool = False
    reference: str | None = None  # the case's reference answer, whatever its header


@dataclass(frozen=True)
class Criterion:
    text: str
    points: float | None = None  # below zero for a fault
    axis: str = ""


@dataclass(frozen=True)
class CaseRow:
    label: str
    question: str
    group: str
    fields: dict[str, str]
    images: tuple[Path, ...]
    authors: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()  # facts, then the turns before the question
    guideline: str = ""
    criteria: tuple[Criterion, ...] = ()
    variant_of: str = ""  # the label of the case that this repeats for a later run
    group_given: bool = field(default=False, compare=False)  # by the file, and not made up
    patient: str = ""  # a pseudonymous id
    chart: Chart | None = None


@dataclass(frozen=True)
class AnswerRow:
    case: str
    system: str
    text: str
    author: str = ""  # if a person wrote it
    parts: tuple[Part, ...] = ()  # If it has several, `text` is their transcript.
    measures: tuple[tuple[str, float], ...] = ()  # as in `cases.importing.measures`
    origin: Origin | None = None


@dataclass(frozen=True)
class AnswerFile:
    """Everything is in file order. The notes name systems, so they are for the key holder."""

    cases: tuple[CaseRow, ...]
    answers: tuple[AnswerRow, ...]
    systems: tuple[str, ...]
    notes: tuple[str, ...]
    duplicates: int = 0  # exact repeats of an answer, which were skipped
    additions: tuple[CaseRow, ...] = ()  # only the new fields and authors of a study's own cases
