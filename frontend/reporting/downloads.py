"""The files that pages and `annotate export` both hand out."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from django.http import FileResponse, HttpResponse
from django.http.response import HttpResponseBase
from django.utils.module_loading import import_string

from adjudication.exports.dictionary import dictionary_lines
from adjudication.exports.marks_csv import mark_lines
from adjudication.exports.ratings_csv import rating_lines
from adjudication.external.judges.ratings_csv import judge_rating_lines
from adjudication.kept_reports.builds import sized
from adjudication.snapshot.build import snapshot_in_parts
from annotate.errors import Refusal
from cases.models import Member, Study
from cases.records import record_numbered
from cases.studies.changes import record
from frontend.transfers import saved_as

Writer = Callable[..., None]  # of a study, an actor and a path; and `full`, if it has a supplement

_CSV, _JSON = "text/csv; charset=utf-8", "application/json"
_OFFICE = "application/vnd.openxmlformats-officedocument"


class NotBuilt(Refusal):
    def __init__(self, message: str = "The report is still being built. Try again soon.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    write: Writer
    needs_report: bool = True
    has_supplement: bool = False  # that is left out unless it is asked for


def write_download(
    name: str, study_id: int, member_id: int | None, path: Path, full: bool = False
) -> None:
    """It takes ids, so that another process can do it."""
    actor = None if member_id is None else Member.objects.get(pk=member_id)
    study, download = Study.objects.get(pk=study_id), DOWNLOADS[name]
    download.write(study, actor, path, *[full] * download.has_supplement)
    record(study, actor, "export.made", format=name)


def attachment(name: str, actor: Member, *, full: bool = False) -> FileResponse:
    """Written whole before it starts, so that a failure is never a cut-off file."""
    study, download = actor.study, DOWNLOADS[name]
    with TemporaryDirectory() as folder:
        path = Path(folder, download.file_name)
        sized(study, write_download, name, study.pk, actor.pk, path, full)
        copy = TemporaryFile()  # noqa: SIM115 (the reply closes it, and so deletes it)
        with path.open("rb") as written:
            shutil.copyfileobj(written, copy)
    copy.seek(0)
    file_name = f"{study.slug}-{download.file_name}"
    return FileResponse(
        copy, as_attachment=True, filename=file_name, content_type=download.media_type
    )


def record_file(actor: Member, number: int) -> HttpResponseBase:
    found = record_numbered(actor.study, actor, number)
    return saved_as(f"{actor.study.slug}-{found.file_name}", HttpResponse(found.text, _JSON))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(lines)


def _ratings(study: Study, actor: Member | None, path: Path) -> None:
    with snapshot_in_parts(study, actor) as parts:
        write_lines(path, rating_lines(parts))


def _dictionary(study: Study, actor: Member | None, path: Path) -> None:
    write_lines(path, dictionary_lines())


def _marks(study: Study, actor: Member | None, path: Path) -> None:
    with snapshot_in_parts(study, actor, with_marks=True) as parts:
        write_lines(path, mark_lines(parts))


def _judges(study: Study, actor: Member | None, path: Path) -> None:
    write_lines(path, judge_rating_lines(study, actor))


def _later(name: str, module: str = "report_files") -> Writer:
    """One that a CSV must not wait for: its module imports all of the report."""
    return lambda *arguments: import_string(f"frontend.reporting.{module}.{name}")(*arguments)


DOWNLOADS = {
    "csv": Download("ratings.csv", _CSV, _ratings, False),
    "dictionary": Download("dictionary.csv", _CSV, _dictionary, False),
    "marks": Download("marks.csv", _CSV, _marks, False),
    "answers": Download("answers.csv", _CSV, _later("answers_file", "casebooks"), False),
    "reference": Download("reference.csv", _CSV, _later("reference_file"), False),
    "judges": Download("judges.csv", _CSV, _judges, False),
    "bundle": Download("evidence.zip", "application/zip", _later("bundle_file"), False),
    "site": Download("site.zip", "application/zip", _later("write_site", "static_site"), False),
    "xlsx": Download("report.xlsx", f"{_OFFICE}.spreadsheetml.sheet", _later("xlsx_file")),
    "json": Download("report.json", _JSON, _later("json_file")),
    "html": Download("report.html", "text/html; charset=utf-8", _later("html_file")),
    "pdf": Download("report.pdf", "application/pdf", _later("pdf_file"), has_supplement=True),
    "docx": Download(
        "report.docx",
        f"{_OFFICE}.wordprocessingml.document",
        _later("docx_file"),
        has_supplement=True,
    ),
    "plots": Download("plots.zip", "application/zip", _later("plots_file")),
}
