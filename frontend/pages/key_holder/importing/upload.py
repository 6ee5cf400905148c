"""One upload: its problems or its preview, its columns, and the import."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.wording import counted
from cases import access
from cases.models import Member, Upload
from frontend.pages.key_holder.importing.upload_form import UploadForm
from frontend.pages.study_page import show, study_page
from reviews.protocol.document import Protocol
from reviews.uploads import choose_columns, commit_upload, discard_upload, upload_for


@study_page(access.holds_key)
def upload_page(request: HttpRequest, member: Member, upload_id: int) -> HttpResponse:
    study = member.study
    upload = upload_for(study, member, upload_id)
    if upload.state == Upload.State.STORED:
        messages.success(request, _outcome(upload))
        return redirect("overview", study.slug)
    action = request.POST.get("action")
    if action == "discard":
        discard_upload(upload, member)
        return redirect("import", study.slug)
    if upload.state in (Upload.State.READING, Upload.State.STORING):
        return show(request, member, "importing/waiting.html", upload=upload)
    form = UploadForm.of(request, upload=upload)
    if form.is_valid():
        with form.showing_refusals():
            option, makers = form.cleaned_data["guess_option"], form.makers()
            if action == "import" and not form.changes_the_reading:
                commit_upload(upload, member, guess_option=option, affiliations=makers)
            else:  # Nothing is imported that has not been previewed.
                choose_columns(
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
    return f"Imported {counted(cases, 'case')} and {counted(answers, 'answer')}."
