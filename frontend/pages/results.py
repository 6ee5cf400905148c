from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import NotFound
from cases import access
from cases.models import Member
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
    response = StreamingHttpResponse(
        file.write(take_snapshot(member.study, member)),
        content_type=f"{file.media_type}; charset=utf-8",
    )
    name = f"{member.study.slug}-{file.name}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
