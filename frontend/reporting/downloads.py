"""The files that pages and `annotate export` both hand out."""

import json
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from django.http import FileResponse, HttpResponse
from django.utils.http import content_disposition_header

from adjudication.document.blocks import Block, warning
from adjudication.document.storing import loaded
from adjudication.evidence.writing import write_bundle
from adjudication.exports.dictionary import dictionary_lines
from adjudication.exports.marks_csv import mark_lines
from adjudication.exports.ratings_csv import rating_lines, rating_rows
from adjudication.exports.report_pdf import pdf_of
from adjudication.external.judge_ratings import judge_rating_lines
from adjudication.models import StoredReport
from adjudication.publishing.reference_standard import standard_lines
from adjudication.snapshot.build import snapshot_in_parts
from annotate.errors import Refusal
from cases.models import Member, Study
from cases.records import record_numbered
from cases.studies.changes import record
from frontend.reporting.reports import as_page, look, sized
from frontend.reporting.standalone import standalone
from frontend.reporting.static_site import write_site

_OFFICE = "application/vnd.openxmlformats-officedocument"
_OUT_OF_DATE = "The study has changed since this report. Its page builds a new one."


class NotBuilt(Refusal):
    def __init__(self, message: str = "The report is still being built. Try again soon.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    write: Callable[[Study, Member | None, Path], None]
    needs_report: bool = True


def write_download(name: str, study_id: int, member_id: int | None, path: Path) -> None:
    """It takes ids, so that another process can do it."""
    actor = None if member_id is None else Member.objects.get(pk=member_id)
    DOWNLOADS[name].write(study := Study.objects.get(pk=study_id), actor, path)
    record(study, actor, "export.made", format=name)


def attachment(name: str, actor: Member) -> FileResponse:
    """Written whole before it starts, so that a failure is never a cut-off file."""
    study, download = actor.study, DOWNLOADS[name]
    with TemporaryDirectory() as folder:
        path = Path(folder, download.file_name)
        sized(study, write_download, name, study.pk, actor.pk, path)
        copy = TemporaryFile()  # noqa: SIM115 (the reply closes it, and so deletes it)
        with path.open("rb") as written:
            shutil.copyfileobj(written, copy)
    copy.seek(0)
    saved_as = f"{study.slug}-{download.file_name}"
    return FileResponse(
        copy, as_attachment=True, filename=saved_as, content_type=download.media_type
    )


def record_file(actor: Member, number: int) -> HttpResponse:
    found = record_numbered(actor.study, actor, number)
    name = content_disposition_header(True, f"{actor.study.slug}-{found.file_name}") or ""
    return HttpResponse(found.text, "application/json", headers={"Content-Disposition": name})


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


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def _ratings(study: Study, actor: Member | None, path: Path) -> None:
    with snapshot_in_parts(study, actor) as parts:
        _write_lines(path, rating_lines(parts))


def _dictionary(study: Study, actor: Member | None, path: Path) -> None:
    _write_lines(path, dictionary_lines())


def _marks(study: Study, actor: Member | None, path: Path) -> None:
    with snapshot_in_parts(study, actor, with_marks=True) as parts:
        _write_lines(path, mark_lines(parts))


def _reference(study: Study, actor: Member | None, path: Path) -> None:
    _write_lines(path, standard_lines(study, actor))


def _judges(study: Study, actor: Member | None, path: Path) -> None:
    _write_lines(path, judge_rating_lines(study, actor))


def _bundle(study: Study, actor: Member | None, path: Path) -> None:
    write_bundle(study, actor, path, as_page)


def _html(study: Study, actor: Member | None, path: Path) -> None:
    _write_lines(path, [standalone(_document(study, actor))])


def _json(study: Study, actor: Member | None, path: Path) -> None:
    report, out_of_date = _stored(study, actor)
    text = report.json
    if out_of_date:
        text = json.dumps(json.loads(text) | {"out_of_date": True}, ensure_ascii=False)
    _write_lines(path, [text])


def _pdf(study: Study, actor: Member | None, path: Path) -> None:
    path.write_bytes(pdf_of(_document(study, actor), simulated=study.simulated))


def _docx(study: Study, actor: Member | None, path: Path) -> None:
    from adjudication.exports.report_docx import docx_of  # It would slow every start.

    path.write_bytes(docx_of(_document(study, actor), simulated=study.simulated))


def _xlsx(study: Study, actor: Member | None, path: Path) -> None:
    from adjudication.exports.workbook import write_workbook  # It would slow every start.

    blocks = _document(study, actor)
    with snapshot_in_parts(study, actor) as parts:
        write_workbook(path, blocks, rating_rows(parts))


DOWNLOADS = {
    "csv": Download("ratings.csv", "text/csv; charset=utf-8", _ratings, False),
    "dictionary": Download("dictionary.csv", "text/csv; charset=utf-8", _dictionary, False),
    "marks": Download("marks.csv", "text/csv; charset=utf-8", _marks, False),
    "reference": Download("reference.csv", "text/csv; charset=utf-8", _reference, False),
    "judges": Download("judges.csv", "text/csv; charset=utf-8", _judges, False),
    "bundle": Download("evidence.zip", "application/zip", _bundle, False),
    "site": Download("site.zip", "application/zip", write_site, False),
    "xlsx": Download("report.xlsx", f"{_OFFICE}.spreadsheetml.sheet", _xlsx),
    "json": Download("report.json", "application/json", _json),
    "html": Download("report.html", "text/html; charset=utf-8", _html),
    "pdf": Download("report.pdf", "application/pdf", _pdf),
    "docx": Download("report.docx", f"{_OFFICE}.wordprocessingml.document", _docx),
}
