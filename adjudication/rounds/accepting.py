"""What page 1 says of a new version, for a release pipeline."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from adjudication.document.blocks import Blocks, Paragraph
from adjudication.document.tables import Column, Table
from adjudication.document.text import plain
from adjudication.exports.report_json import as_json
from adjudication.report.compute import compute_report
from adjudication.report.sections.acceptance import verdict_of
from adjudication.report.sections.cautions import simulation
from adjudication.report.sections.decision import decision_cautions
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from cases import access
from cases.models import Member, Study
from reviews.setup.round_terms import has_terms


class Ruling(NamedTuple):
    figures: dict[str, Any]
    lines: list[str]


def ruling_on(study: Study, actor: Member | None) -> Ruling:
    access.require(actor, access.reads_reports, study)
    if not has_terms(study):
        raise Refusal(
            f"{study.slug} tests no new version against a baseline. `annotate next-round` begins "
            "a study that does."
        )
    if study.state != Study.State.UNBLINDED:
        raise Refusal(f"{study.slug} is not unblinded yet, so its verdict is still sealed.")
    report = compute_report(take_snapshot(study, actor))
    assert report.acceptance
    cautions = list(_lines(decision_cautions(report)))
    lines = [*_lines(simulation(report)), *_lines(verdict_of(report, report.acceptance)), *cautions]
    about = {"study": study.slug, "simulated": study.simulated, "cautions": cautions}
    return Ruling(about | as_json(report.acceptance), lines)


def _lines(blocks: Blocks) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield plain(block.text)
        elif isinstance(block, Table):
            rows = zip(
                *(column.cells for column in block.columns if isinstance(column, Column)),
                strict=True,
            )
            for term, found, verdict in ([plain(cell.text) for cell in row] for row in rows):
                yield f"  {verdict}. {term}. {found}"
