"""The pieces of a case or an answer: turns, tests, results and facts. No Django here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

Kind = Literal["reasoning", "final", "patient", "clinician", "test", "result", "fact"]
Status = Literal["", "observed", "not_performed", "unobtainable", "simulated"]

NO_ANSWER = "(No answer was given.)"
EXAMINATION = "Examination"  # the label of a test that is part of an encounter's visit, and free
# The labels of an encounter's turns with the FHIR record, which are no tests.
SEARCH_LABEL, WRITE_LABEL = "Search of the record", "Written in the record"


@dataclass(frozen=True)
class Part:
    kind: Kind
    markdown: str
    label: str = ""  # the name of a tool or a fact
    status: Status = ""  # Every result and fact has one.


def stored_parts(stored: Iterable[Mapping[str, Any]]) -> tuple[Part, ...]:
    return tuple(
        Part(part["kind"], part["markdown"], part["label"], part["status"]) for part in stored
    )


def without_reasoning(parts: Iterable[Part]) -> tuple[Part, ...]:
    return tuple(part for part in parts if part.kind != "reasoning")


def has_turns(parts: Iterable[Part]) -> bool:
    return any(part.kind not in ("reasoning", "final") for part in parts)


def running_text(parts: Iterable[Part]) -> str:
    """What every reviewer reads, as one text. Only some forms show reasoning, so it is left out."""
    pieces = (piece for part in without_reasoning(parts) for piece in (part.label, part.markdown))
    return "\n\n".join(filter(None, pieces))


def case_text(question: str, parts: Iterable[Part], guideline: str) -> str:
    return "\n\n".join(filter(None, (running_text(parts), question, guideline)))


def steps_of(parts: Iterable[Part]) -> list[Part]:
    """The questions and tests of a work-up. Of several turns in a row, the last stands for all."""
    shown = without_reasoning(parts)
    return [
        part
        for part, following in pairwise(shown)
        if part.kind == "test"
        or (part.kind == "clinician" and following.kind not in ("clinician", "final"))
    ]
