"""The protocol as text: to read, download, replace in a draft, and amend in an open study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, reason_field, show, study_page
from reviews.objections.routing import upheld_against_form
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.drafting import replace_protocol

_MEGABYTES = 2


class TextForm(PageForm):
    text = forms.CharField(
        label="Protocol",
        help_text="In TOML.",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 24, "class": "code", "spellcheck": "false"}),
    )
    file = forms.FileField(
        label="Or upload it", required=False, widget=forms.FileInput({"accept": ".toml,.txt"})
    )

    def clean_file(self) -> None:
        if not (file := self.cleaned_data["file"]):
            return
        if file.size > _MEGABYTES * 2**20:
            raise forms.ValidationError(f"The file is over the limit of {_MEGABYTES} MB.")
        try:
            self.cleaned_data["text"] = file.read().decode("utf-8-sig")
        except UnicodeError as error:
            raise forms.ValidationError("Save the file as UTF-8, as TOML requires.") from error
        # Shown in the box, so that a fault in it can be mended there.
        self.data = {name: self.data[name] for name in self.data} | self.cleaned_data


class AmendmentForm(TextForm):
    number = forms.IntegerField(widget=forms.HiddenInput)
    reason = reason_field(
        "Why does it change?",
        "The report prints this. A changed form is a new version: items that someone has opened "
        "keep the old one, and the report keeps changed questions apart. A primary question that "
        "is changed in any way that reviewers see becomes exploratory, and names no winner.",
    )


@study_page(access.coordinates)
def protocol(request: HttpRequest, member: Member) -> HttpResponse:
    study, is_draft = member.study, member.study.state == Study.State.DRAFT
    amendments, text = list(study.amendments.defer("before")), protocol_text(study)
    initial = {"number": len(amendments) + 1, "text": text}
    form = (TextForm if is_draft else AmendmentForm).of(request, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            if is_draft:
                replace_protocol(study, member, given["text"])
                messages.success(request, "The protocol is saved.")
            else:
                made = amend(study, member, given["text"], given["reason"], number=given["number"])
                messages.success(request, f"Amendment {made.number} is in force.")
            return redirect("protocol", study.slug)
    context = {"amendments": amendments, "text": text, "upheld": upheld_against_form(study)}
    return show(request, member, "study/protocol.html", form=form, **context)


@study_page(access.coordinates)
@require_safe
def download(request: HttpRequest, member: Member) -> HttpResponse:
    disposition = content_disposition_header(True, f"{member.study.slug}-protocol.toml") or ""
    return HttpResponse(
        protocol_text(member.study),
        content_type="application/toml; charset=utf-8",
        headers={"Content-Disposition": disposition},
    )
