"""Importing a model judge's verdicts, which are previewed first."""

import secrets

from django import forms
from django.contrib import messages
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpRequest, HttpResponse
from django.utils.datastructures import MultiValueDict

from adjudication.external.judges.importing import ImportedJudge, JudgeFacts, import_judge
from annotate.audit.chain import sha256
from cases import access
from cases.models import Member
from cases.protocol import validate
from frontend.pages.study_page import LinesField, PageForm, done, show, study_page
from frontend.transfers import saved_upload

_HELD_SECONDS = 3600


class JudgeForm(PageForm):
    file = forms.FileField(
        label="Its verdicts",
        help_text="With the columns case, system and verdict; for pairs, case, system_a, system_b "
        "and winner.",
    )
    name = forms.CharField(label="Name of the model", max_length=200)
    version = forms.CharField(label="Its version", max_length=200)
    prompt = LinesField(label="Its prompt")
    temperature = forms.FloatField(label="Temperature")
    rubric_version = forms.CharField(label="Version of its rubric", max_length=200)
    own_system = forms.CharField(
        label="Its own system (optional)",
        help_text="The name of the system that is this model, or of its family.",
        required=False,
    )
    pass_from = forms.FloatField(
        label="Least score that passes (optional)",
        help_text="Where the verdicts are scores.",
        required=False,
    )


@study_page(access.holds_key)
def judges_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, (form, preview) = member.study, _posted(request, member)
    if form.is_valid():
        given = dict(form.cleaned_data)
        with form.showing_refusals(), saved_upload(given.pop("file")) as path:
            facts = validate(JudgeFacts, given, "The judge")
            imported = import_judge(study, member, path, facts, preview=preview)
            if preview:
                return _show_preview(request, member, form, imported)
            return done(request, member, imported.summary, "judges")
    return show(request, member, "study/judges.html", form=form, judges=study.judges.all())


def _posted(request: HttpRequest, member: Member) -> tuple[JudgeForm, bool]:
    """As it was just posted, or as it was previewed; and whether it is still to be previewed."""
    if not (token := request.POST.get("held")):
        return JudgeForm.of(request), True
    if (held := cache.get(name := _name(member, token))) is None:
        messages.warning(request, "That preview was used or has expired. Choose the file again.")
        return JudgeForm(), True
    cache.delete(name)
    typed, file_name, content = held
    file = SimpleUploadedFile(file_name, content)
    return JudgeForm(typed, MultiValueDict({"file": [file]})), False


def _show_preview(
    request: HttpRequest, member: Member, form: JudgeForm, imported: ImportedJudge
) -> HttpResponse:
    file, token = form.cleaned_data["file"], secrets.token_urlsafe(16)
    held = request.POST.dict(), file.name, b"".join(file.chunks())
    cache.set(_name(member, token), held, _HELD_SECONDS)
    return show(request, member, "study/judge_preview.html", imported=imported, held=token)


def _name(member: Member, token: str) -> str:
    return f"import:{member.pk}:{sha256(token)}"
