"""A later file's word on a case that the study has: it agrees, it adds, or it is refused."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from annotate.errors import Refusal
from cases.importing.runs import first_run_of
from cases.material.answer_file import CaseRow
from cases.material.chart import Chart
from cases.models import Case, Study
from cases.storing.images import pixels_of
from cases.storing.intakes import columns_for, material_of, pass_splits_down
from cases.tables.cells import distinct, is_placeholder
from cases.tables.problems import BEGIN_AGAIN, quoted
from cases.tables.table import spelling_of, tidy_name


def fields_of(case: Case) -> dict[str, str]:
    """As a file gives them."""
    fields: dict[str, str] = case.fields
    return fields | ({"reference": case.reference} if case.reference else {})


def conflicts(
    case: Case, row: CaseRow, chart: Chart | None, *, in_draft: bool
) -> Iterator[Refusal]:
    """A file that only adds answers need not repeat anything else."""
    begin_again = f" {BEGIN_AGAIN}" if in_draft else ""
    has = f"The study has a case {case.label} with"
    if tidy_name(case.question) != tidy_name(row.question):
        yield Refusal(f"{has} another question. Give the new one its own id.{begin_again}")
    for what in _differences(case, row, chart, in_draft):
        yield Refusal(
            f"{has} {what}. Make the file agree, leave that column out, or give the case "
            f"a new id.{begin_again}"
        )


def additions(case: Case, row: CaseRow) -> CaseRow | None:
    """The fields and authors that the case lacks, and nothing else."""
    known, authors = fields_of(case), {name.casefold() for name in case.authors}
    fields = {name: value for name, value in _given_fields(row) if name not in known}
    new_authors = tuple(name for name in row.authors if name.casefold() not in authors)
    if not (fields or new_authors):
        return None
    return CaseRow(first_run_of(case.label), "", "", fields, (), new_authors)


def store_additions(study: Study, rows: Sequence[CaseRow]) -> None:
    """To each case and its runs. The caller holds the study's lock."""
    if not rows:
        return
    added = {row.label: row for row in rows}
    for case in study.cases.only("study", "label", "fields", "reference", "authors"):
        if row := added.get(first_run_of(case.label)):
            Case.objects.filter(pk=case.pk).update(
                authors=distinct((*case.authors, *row.authors)),
                **columns_for(row.fields | fields_of(case)),
            )
    pass_splits_down(study.pk)


def _differences(case: Case, row: CaseRow, chart: Chart | None, in_draft: bool) -> Iterator[str]:
    if row.chart not in (None, chart):
        yield "another chart" if chart else "no chart"
    known = _by_name(vars(case))
    for name, value in _by_name(material_of(row)).items():
        if value and value != known[name]:
            yield name
    if row.group_given and spelling_of(row.group) != spelling_of(case.group):
        yield f"a group other than {quoted(row.group)}"
    if row.images:
        images = case.images.order_by("number").values_list("content", flat=True)
        if not (stored := list(map(bytes, images))):
            yield "no images"
        elif stored != [pixels.content for pixels in pixels_of(row)]:
            yield "other images"
    fields = fields_of(case)
    for name, value in _given_fields(row):
        if name not in fields:
            # After the launch, it would change who may review a case, and what is reported.
            if not in_draft:
                yield f"no {quoted(name)}, which cannot be added after the launch"
        elif spelling_of(value) != spelling_of(fields[name]):
            yield f"{quoted(fields[name])} as its {quoted(name)}, not {quoted(value)}"


def _given_fields(row: CaseRow) -> Iterator[tuple[str, str]]:
    return ((name, value) for name, value in row.fields.items() if not is_placeholder(value))


def _by_name(material: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "other facts": [part for part in material["parts"] if part["kind"] == "fact"],
        "other earlier turns": [part for part in material["parts"] if part["kind"] != "fact"],
        "another guideline": material["guideline"],
        "other criteria": material["criteria"],
    }
