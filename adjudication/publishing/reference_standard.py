"""A finished reference standard, as a file of cases that a later study imports."""

from collections.abc import Iterator

from adjudication.exports.csv_lines import Cell, csv_lines
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.report.results.reference_set import ReferenceCase, reference_set
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.splits import HIDDEN
from cases.models import Member, Study
from reviews.protocol.document import Protocol

FORMAT_VERSION = 1
_COLUMNS = ("format_version", "case", "question", "reference", "standard_version")


def standard_lines(study: Study, actor: Member | None) -> Iterator[str]:
    if not Protocol.stored(study.protocol).form.case_alone:
        raise Refusal("This study rates answers, so it has written no reference standard.")
    if study.state != Study.State.UNBLINDED:
        raise Refusal("The reference standard is final once the study is locked and unblinded.")
    snapshot = without_excluded(take_snapshot(study, actor))
    found = reference_set(snapshot, units_by_question(snapshot))
    cases = study.cases.all() if snapshot.has_hidden_text else study.cases.exclude(split=HIDDEN)
    questions = dict(cases.values_list("label", "question"))
    # Any splits go with it, so that a hidden case is hidden in the later study too.
    splits = dict(cases.exclude(split="").values_list("label", "split"))
    rows: Iterator[tuple[Cell, ...]] = (
        (FORMAT_VERSION, e.case, questions[e.case], _text(e, found.edition), found.version)
        + (splits.get(e.case, ""),) * bool(splits)
        for e in found.answered
        if e.case in questions
    )
    return csv_lines(_COLUMNS + ("split",) * bool(splits), rows)


def _text(entry: ReferenceCase, edition: str) -> str:
    """In Markdown, as the later study's reviewers will read it."""
    lists = {"Also acceptable": entry.alternatives, edition: entry.codes}
    return entry.answer + "".join(
        f"\n\n{title}:\n" + "".join(f"\n- {line}" for line in lines)
        for title, lines in lists.items()
        if lines
    )
