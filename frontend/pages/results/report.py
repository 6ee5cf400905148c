"""A study’s report and its downloads."""

from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from adjudication.lifecycle.doubted_keys import draft_for_experts
from adjudication.monitoring.hours import time_sheet_lines
from annotate.errors import NotFound
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, done, reason_field, show, study_page
from frontend.reporting import reports
from frontend.reporting.downloads import DOWNLOADS, NotBuilt, attachment
from frontend.reporting.report_files import plot_download
from frontend.transfers import saved_as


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
    try:
        return attachment(extension, member, full="full" in request.GET)
    except NotBuilt:
        return redirect("report", member.study.slug)


@study_page(access.reads_reports)
@require_safe
def plot(request: HttpRequest, member: Member, number: int, picture: str) -> HttpResponseBase:
    try:
        return plot_download(member, number, picture)
    except NotBuilt:
        return redirect("report", member.study.slug)


@study_page(access.coordinates)
@require_POST
def send_doubted_keys(request: HttpRequest, member: Member) -> HttpResponse:
    founder = draft_for_experts(member)
    return done(request, founder, "Here are the doubted questions. Invite the experts, and launch.")


@study_page(access.coordinates)
def time_sheet(request: HttpRequest, member: Member) -> HttpResponseBase:
    study = member.study
    lines = time_sheet_lines(study, member)
    reply = StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8")
    return saved_as(f"{study.slug}-time-sheet.csv", reply)
