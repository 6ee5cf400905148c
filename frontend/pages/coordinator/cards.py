"""The cards and the registration, on one page."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.models import Member, Study
from cases.protocol import Section
from frontend.pages.study_page import LinesField, PageForm, reason_field, show, study_page
from reviews.protocol.cards import CARDS, LONGEST_ENTRY, RegistrationSection
from reviews.setup.cards import fill_in_cards

_PARTS: dict[str, type[Section]] = {"registration": RegistrationSection, **CARDS}
_HEADINGS = {
    "registration": ("Registration", "what you commit to before any review"),
    "purpose": ("Purpose", "what such a system is for"),
    "data": ("Data", "where the cases come from"),
    "task": ("Task", "what the systems had to work with"),
}


class CardsForm(PageForm):
    """A field is named for its part and setting."""

    number = forms.IntegerField(widget=forms.HiddenInput)
    reason = reason_field("Why does the protocol change?", "The report prints this.")

    def __init__(self, *given: Any, protocol: dict[str, Any], **options: Any) -> None:
        super().__init__(*given, **options)
        stored = {"registration": protocol["registration"], **protocol["cards"]}
        for part, section in _PARTS.items():
            for name, asked in section.model_fields.items():
                shared: dict[str, Any] = {"label": asked.title, "help_text": asked.description}
                shared |= {"required": False, "initial": stored[part][name]}
                self.fields[f"{part}__{name}"] = (
                    LinesField(
                        max_length=LONGEST_ENTRY, widget=forms.Textarea({"rows": 2}), **shared
                    )
                    if asked.annotation is str
                    else forms.IntegerField(min_value=1, **shared)
                )

    def parts(self) -> list[dict[str, Any]]:
        parts = []
        for part, (title, lead) in _HEADINGS.items():
            fields = [self[f"{part}__{name}"] for name in _PARTS[part].model_fields]
            stated = sum(bool(field.value()) for field in fields)
            parts.append({"title": title, "lead": lead, "fields": fields, "stated": stated})
        return parts

    def entered(self, part: str) -> dict[str, Any]:
        return {name: self.cleaned_data[f"{part}__{name}"] for name in _PARTS[part].model_fields}


@study_page(access.coordinates)
def cards(request: HttpRequest, member: Member) -> HttpResponse:
    study, number = member.study, member.study.amendments.count() + 1
    form = CardsForm.of(request, protocol=study.protocol, initial={"number": number})
    if form.is_valid():
        with form.showing_refusals():
            fill_in_cards(
                study,
                member,
                {card: form.entered(card) for card in CARDS},
                form.entered("registration"),
                reason=form.cleaned_data["reason"],
                number=form.cleaned_data["number"],
            )
            if study.state == Study.State.DRAFT:
                messages.success(request, "The plan and cards are saved.")
                return redirect("overview", study.slug)
            messages.success(request, f"Amendment {number} is in force.")
            return redirect("protocol", study.slug)
    return show(request, member, "study/cards.html", form=form)
