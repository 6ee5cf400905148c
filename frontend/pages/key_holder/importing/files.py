"""Choosing the files, and emptying a draft in order to begin again."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.importing.sources import IMAGE_SUFFIXES, SUFFIXES
from cases.models import Member, Study, Upload
from cases.studies.changes import UNLOCKED
from cases.tables import limits
from frontend.pages.study_page import PageForm, show, study_page
from reviews.protocol.document import Protocol
from reviews.setup.additions import clear_draft
from reviews.uploads import receive_files, uploads_of


@study_page(access.holds_key)
def files_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PageForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            files = [(str(file.name), file.chunks()) for file in request.FILES.getlist("files")]
            return redirect("upload", study.slug, receive_files(study, member, files).pk)
    return show(
        request,
        member,
        "importing/files.html",
        form=form,
        accepted=",".join((*SUFFIXES, *IMAGE_SUFFIXES)),
        megabytes=limits.FILE_MEGABYTES,
        unfinished=uploads_of(study, member).exclude(state=Upload.State.STORED).defer("preview"),
        cases=study.cases.count(),
        changeable=study.state in UNLOCKED and not study.archived_at,
    )


@study_page(access.holds_key)
def clear_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PageForm.of(request)
    if study.state != Study.State.DRAFT:
        return redirect("import", study.slug)
    if form.is_valid():
        with form.showing_refusals():
            clear_draft(study, member)
            case_alone = Protocol.stored(study.protocol).form.case_alone
            what = "cases" if case_alone else "cases and answers"
            messages.success(request, f"The {what} have been removed.")
            return redirect("import", study.slug)
    return show(request, member, "importing/clear.html", form=form, cases=study.cases.count())
