"""A study's purpose and rung: their fields, and stating them after unblinding."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, optional_line, show, study_page
from reviews.protocol.cards import CATEGORIES, RUNGS, PurposeCard
from reviews.setup.purposes import placing_of, restate


class _Suggesting(forms.TextInput):
    def render(self, *given: Any, **options: Any) -> SafeString:
        offered = format_html_join("", '<option value="{}"></option>', zip(CATEGORIES))
        box = super().render(*given, **options)
        return format_html('{}<datalist id="{}">{}</datalist>', box, self.attrs["list"], offered)


def purpose_field() -> forms.Field:
    asked = PurposeCard.model_fields["category"]
    widget = _Suggesting({"list": "purposes", "autocomplete": "off"})
    return optional_line(asked.title, asked.description, widget=widget)


def rung_field() -> forms.Field:
    asked, choices = PurposeCard.model_fields["rung"], {"": "Not stated", **RUNGS}
    return forms.ChoiceField(
        label=asked.title, help_text=asked.description or "", choices=choices, required=False
    )


class PurposeForm(PageForm):
    purpose = purpose_field()
    rung = rung_field()


@study_page(access.runs)
def purpose_page(request: HttpRequest, member: Member) -> HttpResponse:
    if (study := member.study).state != Study.State.UNBLINDED:
        return redirect("cards" if member.coordinates else "overview", study.slug)
    form = PurposeForm.of(request, initial=placing_of(study)._asdict())
    if form.is_valid():
        with form.showing_refusals():
            restate(study, member, **form.cleaned_data)
            messages.success(request, f"The purpose and rung of {study.slug} are saved.")
            return redirect("map")
    return show(request, member, "study/purpose.html", form=form)
