"""The cases' answers, as they were written and as reviewers saw them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.db.models import QuerySet

from annotate.grouping import grouped
from cases.importing.splits import HIDDEN
from cases.key import Disclosure
from cases.material.exams.options import Options, options_of
from cases.material.parts import Part, case_text, running_text, stored_parts
from cases.models import Answer, Case, Study
from cases.normalise.rendering import render
from reviews.forms.marks import plain_text

_CASES_AT_ONCE = 200
_EXCERPT, _OPTION = 220, 90  # characters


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


def excerpt_of(case: Case, *, is_exam: bool) -> str:
    """The start of its question, as plain text. An exam's options have a line each."""
    options = options_of(case.question, case.reference) if is_exam else Options()
    if not (options.texts and all(options.texts)):
        return _start_of(case.question, _EXCERPT)
    stem = case.question
    for text in reversed(options.texts):
        stem = re.sub(r"\(?\w[.):]$", "", stem[: stem.rindex(text)].rstrip())
    shown = (_start_of(options.show(str(n)), _OPTION) for n in range(1, len(options.texts) + 1))
    return "\n".join([_start_of(stem, _EXCERPT), *shown]).strip()


def _start_of(markdown: str, length: int) -> str:
    # Escaped, or a list's numbers would go with its markup.
    numbered = re.sub(r"(?m)^( *\d+)([.)]\s)", r"\1\\\2", markdown[: 4 * length])
    text = " ".join(plain_text(render(numbered)).split())
    return text if len(text) <= length else f"{text[:length].rstrip()}…"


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
