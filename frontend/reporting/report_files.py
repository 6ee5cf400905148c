"""The downloads that need the report's statistics."""

import json
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import HttpResponse
from django.http.response import HttpResponseBase

from adjudication.document.blocks import Block, Blocks, warning
from adjudication.document.storing import loaded
from adjudication.evidence.writing import write_bundle
from adjudication.exports.paper import in_brief
from adjudication.exports.plot_files import MEDIA_TYPES, Drawn, plot_files, plots_in
from adjudication.exports.ratings_csv import rating_rows
from adjudication.exports.report_pdf import pdf_of
from adjudication.models import StoredReport
from adjudication.publishing.reference_standard import standard_lines
from adjudication.snapshot.build import snapshot_in_parts
from annotate.errors import NotFound
from cases.models import Member, Study
from frontend.reporting.downloads import NotBuilt, write_lines
from frontend.reporting.reports import as_page, look
from frontend.reporting.standalone import standalone
from frontend.transfers import saved_as

_OUT_OF_DATE = "The study has changed since this report. Its page builds a new one."


def _stored(study: Study, actor: Member | None) -> tuple[StoredReport, bool]:
    """What the page shows, and whether that is out of date. A download must then say so."""
    seen = look(study, actor, ask=False)
    if seen.report is None:
        raise NotBuilt
    return seen.report, seen.out_of_date


def _document(study: Study, actor: Member | None) -> tuple[Block, ...]:
    report, out_of_date = _stored(study, actor)
    title, *rest = loaded(report.document)
    return title, *[warning(_OUT_OF_DATE)] * out_of_date, *rest


def reference_file(study: Study, actor: Member | None, path: Path) -> None:
    write_lines(path, standard_lines(study, actor))


def bundle_file(study: Study, actor: Member | None, path: Path) -> None:
    write_bundle(study, actor, path, as_page)


def html_file(study: Study, actor: Member | None, path: Path) -> None:
    write_lines(path, [standalone(_document(study, actor))])


def json_file(study: Study, actor: Member | None, path: Path) -> None:
    report, out_of_date = _stored(study, actor)
    text = report.json
    if out_of_date:
        text = json.dumps(json.loads(text) | {"out_of_date": True}, ensure_ascii=False)
    write_lines(path, [text])


def _on_paper(study: Study, actor: Member | None, full: bool) -> Blocks:
    return _document(study, actor) if full else in_brief(_document(study, actor))


def pdf_file(study: Study, actor: Member | None, path: Path, full: bool = False) -> None:
    path.write_bytes(pdf_of(_on_paper(study, actor, full), simulated=study.simulated))


def docx_file(study: Study, actor: Member | None, path: Path, full: bool = False) -> None:
    from adjudication.exports.report_docx import docx_of  # It would slow every start.

    path.write_bytes(docx_of(_on_paper(study, actor, full), simulated=study.simulated))


def plots_file(study: Study, actor: Member | None, path: Path) -> None:
    plots = _plots(study, actor)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for extension in MEDIA_TYPES:
            files = plot_files(plots, extension, simulated=study.simulated)
            for number, content in enumerate(files, 1):
                archive.writestr(f"plot-{number}.{extension}", content)


def plot_download(member: Member, number: int, extension: str) -> HttpResponseBase:
    plots = _plots(member.study, member)
    if extension not in MEDIA_TYPES or not 0 < number <= len(plots):
        raise NotFound
    [content] = plot_files([plots[number - 1]], extension, simulated=member.study.simulated)
    name = f"{member.study.slug}-plot-{number}.{extension}"
    return saved_as(name, HttpResponse(content, MEDIA_TYPES[extension]))


def _plots(study: Study, actor: Member | None) -> list[Drawn]:
    return list(plots_in(_document(study, actor)))


def xlsx_file(study: Study, actor: Member | None, path: Path) -> None:
    from adjudication.exports.workbook import write_workbook  # It would slow every start.

    blocks = _document(study, actor)
    with snapshot_in_parts(study, actor) as parts:
        write_workbook(path, blocks, rating_rows(parts))
