"""The cases' answers, as they were written and as reviewers saw them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from annotate.grouping import grouped
from cases.importing.splits import HIDDEN
from cases.key import Disclosure
from cases.material.parts import Part, case_text, running_text, stored_parts
from cases.models import Answer, Case, Study

_CASES_AT_ONCE = 200


@dataclass(frozen=True)
class Written:
    system: str
    state: str
    original: str
    original_parts: tuple[Part, ...]
    released: list[dict[str, Any]]  # its stored parts; none if it was never released

    @property
    def blinded(self) -> str:
        return running_text(stored_parts(self.released))


def is_withheld(study: Study, case: Case) -> bool:
    return case.split == HIDDEN and not study.exports_hidden


def question_of(case: Case) -> str:
    """With its facts and earlier turns."""
    return case_text(case.question, stored_parts(case.parts), "")


def with_answers(
    cases: QuerySet[Case], disclosure: Disclosure
) -> Iterator[list[tuple[Case, list[Written]]]]:
    """In lots. A case's answers go by system, without those that the key holder left out."""
    ids = iter(list(cases.values_list("pk", flat=True)))
    while lot := list(islice(ids, _CASES_AT_ONCE)):
        answers = Answer.objects.filter(case__in=lot).exclude(state=Answer.State.EXCLUDED)
        systems, originals = disclosure.systems(answers), disclosure.originals(answers)
        rows = answers.values_list("pk", "case", "state", "released__parts")
        written = grouped(
            (case, Written(systems[pk], state, *originals[pk], parts or []))
            for pk, case, state, parts in rows
            if pk in systems
        )
        found = Case.objects.in_bulk(lot)
        yield [(found[pk], sorted(written[pk], key=lambda each: each.system)) for pk in lot]
