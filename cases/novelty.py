"""What a study lacks of a file. What it already has must be the same in both."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases import key
from cases.importing import AnswerFile, CaseRow, Criterion
from cases.importing.problems import refuse_together
from cases.importing.table import folded, tidy_name
from cases.intakes import material_of
from cases.models import Case, Study
from cases.parts import stored_parts


def known_cases(study: Study) -> list[CaseRow]:
    """So that a file may give only a case's id, or only its question."""
    rows = study.cases.order_by("pk").values_list("label", "question", "group", "parts")
    return [
        CaseRow(label, question, group, {}, (), parts=stored_parts(parts))
        for label, question, group, parts in rows.iterator()
    ]


def unknown_part(study: Study, file: AnswerFile) -> AnswerFile:
    file = _spelled_as_sealed(study, file)
    stored = {case.label: case for case in study.cases.iterator()}
    texts = key.sealed_texts(study, {case.label for case in file.cases})
    conflicts = [
        Refusal(f"The study has a case {row.label} with {what}.")
        for row in file.cases
        if row.label in stored
        for what in _differences(stored[row.label], row)
    ]
    conflicts += [
        Refusal(
            f"The study has another answer by {answer.system} to case {answer.case}. "
            "Give a new version of a system a new name."
        )
        for answer in file.answers
        if texts.get((answer.case, answer.system), answer.text) != answer.text
    ]
    refuse_together(conflicts)
    return replace(
        file,
        cases=tuple(
            _like(stored[row.variant_of], row) if row.variant_of in stored else row
            for row in file.cases
            if row.label not in stored
        ),
        answers=tuple(a for a in file.answers if (a.case, a.system) not in texts),
    )


def _spelled_as_sealed(study: Study, file: AnswerFile) -> AnswerFile:
    """Otherwise "GPT-4" and "gpt-4" would be two systems, and be compared with each other."""
    sealed = {folded(name): name for name in key.names_to_remove(study)}
    names = {name: sealed.get(folded(name), name) for name in file.systems}
    if all(name == spelling for name, spelling in names.items()):
        return file
    answers = tuple(replace(answer, system=names[answer.system]) for answer in file.answers)
    return replace(file, answers=answers, systems=tuple(names.values()))


def _differences(case: Case, row: CaseRow) -> Iterator[str]:
    """A file that only adds answers need not repeat a case's material."""
    if tidy_name(case.question) != tidy_name(row.question):
        yield "another question"
    known = _by_name(vars(case))
    for name, value in _by_name(material_of(row)).items():
        if value and value != known[name]:
            yield name


def _by_name(material: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "other facts": [part for part in material["parts"] if part["kind"] == "fact"],
        "other earlier turns": [part for part in material["parts"] if part["kind"] != "fact"],
        "another guideline": material["guideline"],
        "other criteria": material["criteria"],
    }


def _like(case: Case, row: CaseRow) -> CaseRow:
    """A later run is resampled with the first, and shows what that shows."""
    if not row.images and case.images.exists():
        raise Refusal(f"Case {case.label} has images. Give them again with its later runs.")
    return replace(
        row,
        group=case.group,
        fields=case.fields | ({"reference": case.reference} if case.reference else {}),
        authors=tuple(dict.fromkeys((*case.authors, *row.authors))),
        parts=stored_parts(case.parts),
        guideline=case.guideline,
        criteria=tuple(Criterion(**criterion) for criterion in case.criteria),
    )
