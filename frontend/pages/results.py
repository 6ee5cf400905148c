from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from adjudication.exports.time_sheet import time_sheet_lines
from adjudication.snapshot.hours import hours_worked
from annotate.errors import NotFound
from cases import access
from cases.models import Member, Study
from frontend import reports
from frontend.downloads import DOWNLOADS, NotBuilt, write_download
from frontend.pages.study_page import PageForm, reason_field, show, study_page


class InterimLookForm(PageForm):
    reason = reason_field("Why do you need to look now?", "Every later report lists this look.")


@study_page(access.reads_reports)
def report(request: HttpRequest, member: Member) -> HttpResponse:
    form = InterimLookForm.of(request)
    interim = None
    if form.is_valid():
        with form.showing_refusals():
            interim = reports.interim_look(member.study, member, form.cleaned_data["reason"])
    # The page's own refreshes ask for nothing, or a busy study would be built without end.
    look = interim or reports.look(member.study, member, ask="waiting" not in request.GET)
    return show(request, member, "results/report.html", look=look, interim=interim, form=form)


@study_page(access.reads_reports)
@require_safe
def download(request: HttpRequest, member: Member, extension: str) -> HttpResponseBase:
    if extension not in DOWNLOADS:
        raise NotFound
    study, file, folder = member.study, DOWNLOADS[extension], TemporaryDirectory()
    path = Path(folder.name, file.file_name)
    try:
        reports.sized(study, write_download, extension, study.pk, member.pk, path)
    except Exception as error:
        folder.cleanup()
        if isinstance(error, NotBuilt):
            return redirect("report", study.slug)
        raise
    return _attachment(study, file.file_name, file.media_type, _read_and_delete(path, folder))


@study_page(access.coordinates)
def time_sheet(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    study = member.study
    lines = time_sheet_lines(hours_worked(study, member), simulated=study.simulated)
    return _attachment(study, "time-sheet.csv", "text/csv; charset=utf-8", lines)


def _read_and_delete(path: Path, folder: "TemporaryDirectory[str]") -> Iterator[bytes]:
    with folder, path.open("rb") as file:
        yield from iter(lambda: file.read(65_536), b"")


def _attachment(
    study: Study, name: str, media_type: str, chunks: Iterable[str] | Iterable[bytes]
) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=media_type)
    response["Content-Disposition"] = content_disposition_header(True, f"{study.slug}-{name}") or ""
    return response
