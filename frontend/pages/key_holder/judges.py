from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.external.judges import JudgeFacts, import_judge
from cases import access
from cases.models import Member
from cases.protocol import validate
from frontend.pages.key_holder.previewing import form_to_import, show_preview
from frontend.pages.study_page import LinesField, PageForm, show, study_page
from frontend.uploaded_files import saved_upload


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
def judges(request: HttpRequest, member: Member) -> HttpResponse:
    study, (form, preview) = member.study, form_to_import(request, member, JudgeForm)
    if form.is_valid():
        given = dict(form.cleaned_data)
        with form.showing_refusals(), saved_upload(given.pop("file")) as path:
            facts = validate(JudgeFacts, given, "The judge")
            imported = import_judge(study, member, path, facts, preview=preview)
            if preview:
                return show_preview(request, member, form, imported)
            messages.success(request, imported.summary)
            return redirect("judges", study.slug)
    return show(request, member, "study/judges.html", form=form, judges=study.judges.all())
