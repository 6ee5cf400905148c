"""Handing a finished reference standard on to later studies."""

from collections.abc import Iterator
from dataclasses import replace

from adjudication.exports.reference_csv import reference_lines
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.report.results.reference_set import reference_set
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases.importing.splits import HIDDEN
from cases.models import Member, Study
from reviews.protocol.document import Protocol


def standard_lines(study: Study, actor: Member | None) -> Iterator[str]:
    if not Protocol.stored(study.protocol).form.case_alone:
        raise Refusal("This study rates answers, so it has written no reference standard.")
    if study.state != Study.State.UNBLINDED:
        raise Refusal("The reference standard is final once the study is locked and unblinded.")
    snapshot = without_excluded(take_snapshot(study, actor))
    found = reference_set(snapshot, units_by_question(snapshot))
    cases = study.cases.all() if snapshot.has_hidden_text else study.cases.exclude(split=HIDDEN)
    questions = dict(cases.values_list("label", "question"))
    entries = tuple(entry for entry in found.entries if entry.case in questions)
    splits = dict(cases.exclude(split="").values_list("label", "split"))
    return reference_lines(replace(found, entries=entries), questions, splits)
