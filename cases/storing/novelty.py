"""What a study lacks of a file. What it already has must be the same in both."""

from dataclasses import replace

from annotate.errors import Refusal
from cases import key
from cases.importing.case_register import own_group
from cases.importing.runs import first_run_of
from cases.importing.variants import lineage_of
from cases.material.answer_file import AnswerFile, CaseRow, Criterion
from cases.material.parts import stored_parts
from cases.models import Case, Study
from cases.storing import later_files
from cases.storing.charts import charts_by_label
from cases.tables.cells import distinct
from cases.tables.problems import BEGIN_AGAIN, refuse_together
from cases.tables.table import folded


def known_cases(study: Study) -> list[CaseRow]:
    """So that a file may give only a case's id, or only its question."""
    charts = charts_by_label(study)
    rows = study.cases.order_by("pk").values_list("label", "question", "group", "parts")
    return [
        CaseRow(label, question, group, {}, (), parts=stored_parts(parts), chart=charts.get(label))
        for label, question, group, parts in rows.iterator()
    ]


def unknown_part(study: Study, file: AnswerFile) -> AnswerFile:
    file = _spelled_as_sealed(study, file)
    stored = {case.label: case for case in study.cases.iterator()}
    texts = key.sealed_texts(study, {case.label for case in file.cases})
    # Each of a case's runs says the same about it, so one of them is enough.
    kin = {first_run_of(label): case for label, case in stored.items()} | stored
    firsts = {first: (kin[first], row) for row in file.cases if (first := _first(row)) in kin}
    in_draft = study.state == Study.State.DRAFT
    charts = charts_by_label(study)
    conflicts = [
        conflict
        for case, row in firsts.values()
        for conflict in later_files.conflicts(case, row, charts.get(case.label), in_draft=in_draft)
    ]
    conflicts += [
        Refusal(
            f"The study has another answer by {answer.system} to case {answer.case}. "
            "Give a new version of a system a new name."
        )
        for answer in file.answers
        if texts.get((answer.case, answer.system), answer.text) != answer.text
    ]
    authors = key.sealed_authors(study)
    conflicts += [
        Refusal(
            f"The study has the answer by {answer.system} to case {answer.case} with another "
            "author, or none. Make the file agree, or leave that column out."
            + (f" {BEGIN_AGAIN}" if in_draft else "")
        )
        for answer in file.answers
        if answer.author
        and (known := (answer.case, answer.system)) in texts
        and folded(authors.get(known, "")) != folded(answer.author)
    ]
    refuse_together(conflicts)
    groups = {folded(case.group): case.group for case in stored.values()}
    by_root = {lineage_of(label).root: case.group for label, case in stored.items()}
    return replace(
        file,
        cases=tuple(
            _like(kin[_first(row)], row) if _first(row) in kin else _grouped(row, groups, by_root)
            for row in file.cases
            if row.label not in stored
        ),
        answers=tuple(a for a in file.answers if (a.case, a.system) not in texts),
        additions=tuple(filter(None, (later_files.additions(*pair) for pair in firsts.values()))),
    )


def _first(row: CaseRow) -> str:
    return row.variant_of or row.label


def _spelled_as_sealed(study: Study, file: AnswerFile) -> AnswerFile:
    """Otherwise "GPT-4" and "gpt-4" would be two systems, and be compared with each other."""
    sealed = {folded(name): name for name in key.names_to_remove(study)}
    names = {name: sealed.get(folded(name), name) for name in file.systems}
    if all(name == spelling for name, spelling in names.items()):
        return file
    answers = tuple(replace(answer, system=names[answer.system]) for answer in file.answers)
    return replace(file, answers=answers, systems=tuple(names.values()))


def _grouped(row: CaseRow, groups: dict[str, str], by_root: dict[str, str]) -> CaseRow:
    """Patient "p1" is the study's "P1", but case 2 with no patient is not its patient 2."""
    if (label := lineage_of(row.label).root) in by_root:  # a variant of one of its cases
        return replace(row, group=by_root[label])
    if row.group_given:
        return replace(row, group=groups.get(folded(row.group), row.group))
    return replace(row, group=own_group(label)) if groups.get(folded(label)) == row.group else row


def _like(case: Case, row: CaseRow) -> CaseRow:
    """A later run is resampled with the first, and shows what that shows."""
    return replace(
        row,
        group=case.group,
        variant_of=case.label,
        patient=case.patient,
        fields=row.fields | later_files.fields_of(case),
        authors=distinct((*case.authors, *row.authors)),
        parts=stored_parts(case.parts),
        guideline=case.guideline,
        criteria=tuple(Criterion(**criterion) for criterion in case.criteria),
    )
