from collections.abc import Iterable

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from adjudication.exports.time_sheet import time_sheet_lines
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from adjudication.snapshot.hours import hours_worked
from annotate.errors import NotFound
from cases import access
from cases.models import Member, Study
from frontend.downloads import DOWNLOADS
from frontend.pages.study_page import PageForm, reason_field, show, study_page


class InterimLookForm(PageForm):
    reason = reason_field("Why do you need to look now?", "Every later report lists this look.")


@study_page(access.reads_reports)
def report(request: HttpRequest, member: Member) -> HttpResponse:
    form = InterimLookForm.of(request)
    snapshot = None
    if form.is_valid():
        with form.showing_refusals():
            snapshot = take_snapshot(member.study, member, form.cleaned_data["reason"])
    computed = compute_report(snapshot or take_snapshot(member.study, member))
    return show(request, member, "results/report.html", report=computed, form=form)


@study_page(access.reads_reports)
def download(request: HttpRequest, member: Member, extension: str) -> StreamingHttpResponse:
    if extension not in DOWNLOADS:
        raise NotFound
    file = DOWNLOADS[extension]
    lines = file.write(take_snapshot(member.study, member))
    return _attachment(member.study, file.file_name, file.media_type, lines)


@study_page(access.coordinates)
def time_sheet(request: HttpRequest, member: Member) -> StreamingHttpResponse:
    study = member.study
    lines = time_sheet_lines(hours_worked(study, member), simulated=study.simulated)
    return _attachment(study, "time-sheet.csv", "text/csv", lines)


def _attachment(
    study: Study, name: str, media_type: str, lines: Iterable[str]
) -> StreamingHttpResponse:
    response = StreamingHttpResponse(lines, content_type=f"{media_type}; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{study.slug}-{name}") or ""
    return response
