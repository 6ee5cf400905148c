"""Uploading cases and answers, checking their preview, and emptying a draft to begin again."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.errors import NotFound
from annotate.wording import counted
from cases import access
from cases.importing.sources import IMAGE_SUFFIXES, SUFFIXES
from cases.models import Member, Study, Upload
from cases.studies.changes import UNLOCKED
from cases.tables import limits
from frontend.pages.key_holder.upload_form import UploadForm
from frontend.pages.study_page import PageForm, done, show, study_page
from reviews.protocol.document import Protocol
from reviews.setup.additions import clear_draft
from reviews.setup.rounds import NO_WAY_BACK, round_of
from reviews.uploads import steps


@study_page(access.holds_key)
def files_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PageForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            files = [(str(file.name), file.chunks()) for file in request.FILES.getlist("files")]
            return redirect("upload", study.slug, steps.receive_files(study, member, files).pk)
    return show(
        request,
        member,
        "importing/files.html",
        form=form,
        accepted=",".join((*SUFFIXES, *IMAGE_SUFFIXES)),
        megabytes=limits.FILE_MEGABYTES,
        unfinished=steps.uploads_of(study, member)
        .exclude(state=Upload.State.STORED)
        .defer("preview"),
        cases=study.cases.count(),
        is_round=bool(round_of(study)),
        no_way_back=NO_WAY_BACK,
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
            return done(request, member, f"The {what} have been removed.", "import")
    return show(request, member, "importing/clear.html", form=form, cases=study.cases.count())


@study_page(access.holds_key)
def upload_page(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    study = member.study
    try:
        upload = steps.upload_for(study, member, upload_id)
    except NotFound:  # Back leads here once it is discarded.
        messages.info(request, "That upload is no longer here.")
        return redirect("import", study.slug)
    if upload.state == Upload.State.STORED:
        return done(request, member, _outcome(upload))
    action = request.POST.get("action")
    if action == "discard":
        steps.discard_upload(upload, member)
        return redirect("import", study.slug)
    if upload.state in (Upload.State.READING, Upload.State.STORING):
        return show(request, member, "importing/waiting.html", upload=upload)
    form = UploadForm.of(request, upload=upload)
    if form.is_valid():
        with form.showing_refusals():
            option, makers = form.cleaned_data["guess_option"], form.makers()
            if action == "import" and not form.changes_the_reading:
                steps.commit_upload(upload, member, guess_option=option, affiliations=makers)
            else:  # Nothing is imported that has not been previewed.
                steps.choose_columns(
                    upload, member, form.columns(), guess_option=option, affiliations=makers
                )
            return redirect("upload", study.slug, upload.pk)
    return show(
        request,
        member,
        "importing/upload.html",
        upload=upload,
        preview=upload.preview,
        problems=upload.problems,
        is_round=bool(round_of(study)),
        no_way_back=NO_WAY_BACK,
        form=form,
    )


def _outcome(upload: Upload) -> str:
    cases, answers = upload.preview["new_cases"], upload.preview["new_answers"]
    if not (cases or answers):
        if completed := upload.preview.get("completed_cases"):
            return f"Added fields or authors to {counted(completed, 'case')}."
        return "The study already has all of this, so nothing was added."
    if Protocol.stored(upload.study.protocol).form.case_alone:
        return f"Imported {counted(cases, 'case')}."
    if not cases:
        return f"Imported {counted(answers, 'answer')}."
    return f"Imported {counted(cases, 'case')} and {counted(answers, 'answer')}."
