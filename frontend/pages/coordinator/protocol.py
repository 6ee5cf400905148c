"""Reading the protocol, and amending it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, reason_field, show, study_page
from reviews.amendments import amend, protocol_text
from reviews.objections.routing import upheld_against_form


class AmendmentForm(PageForm):
    number = forms.IntegerField(widget=forms.HiddenInput)
    text = forms.CharField(
        label="Protocol",
        help_text="In TOML. A changed form is a new version: items that someone has opened keep "
        "the old one, and the report keeps changed questions apart.",
        strip=False,
        widget=forms.Textarea({"rows": 24, "class": "code", "spellcheck": "false"}),
    )
    reason = reason_field("Why does it change?", "The report prints this.")


@study_page(access.coordinates)
def protocol(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    amendments, text = list(study.amendments.defer("before")), protocol_text(study)
    form = AmendmentForm.of(request, initial={"number": len(amendments) + 1, "text": text})
    if form.is_valid():
        with form.showing_refusals():
            amendment = amend(study, member, **form.cleaned_data)
            messages.success(request, f"Amendment {amendment.number} is in force.")
            return redirect("protocol", study.slug)
    context = {"amendments": amendments, "text": text, "upheld": upheld_against_form(study)}
    return show(request, member, "study/protocol.html", form=form, **context)
