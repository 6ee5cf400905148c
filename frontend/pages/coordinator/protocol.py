"""Reading and changing the protocol: as text, and its prices, cards and registration."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from annotate.wording import counted
from cases import access
from cases.importing.prices import read_prices
from cases.models import Member, Study
from cases.protocol import Section
from frontend.pages.protocol_form import ProtocolForm
from frontend.pages.setup.purpose import purpose_field, rung_field
from frontend.pages.study_page import LinesField, PageForm, done, reason_field, show, study_page
from frontend.transfers import saved_as, saved_upload
from reviews.objections.routing import upheld_against_form
from reviews.protocol.cards import CARDS, LONGEST_ENTRY, RegistrationSection
from reviews.protocol.document import Protocol
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.drafting import replace_protocol
from reviews.setup.revising import revise

_MEGABYTES = 2
_PARTS: dict[str, type[Section]] = {"registration": RegistrationSection, **CARDS}
_OWN_FIELDS = {"category": purpose_field, "rung": rung_field}
_HEADINGS = {
    "registration": ("Registration", "what you commit to before any review"),
    "purpose": ("Purpose", "what such a system is for"),
    "data": ("Data", "where the cases come from"),
    "task": ("Task", "what the systems had to work with"),
}


class TextForm(ProtocolForm):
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
    form = (TextForm if is_draft else AmendmentForm).of(request, study=study, initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            if is_draft:
                with form.unless_stale():
                    replace_protocol(study, member, given["text"])
                return done(request, member, "The protocol is saved.", "protocol")
            made = amend(study, member, given["text"], given["reason"], number=given["number"])
            return done(request, member, f"Amendment {made.number} is in force.", "protocol")
    context = {"amendments": amendments, "text": text, "upheld": upheld_against_form(study)}
    return show(request, member, "study/protocol.html", form=form, **context)


@study_page(access.coordinates)
@require_safe
def download(request: HttpRequest, member: Member) -> HttpResponseBase:
    reply = HttpResponse(protocol_text(member.study), "application/toml; charset=utf-8")
    return saved_as(f"{member.study.slug}-protocol.toml", reply)


class PricesForm(PageForm):
    file = forms.FileField(
        label="Price list",
        help_text="A spreadsheet with the columns Test and Price. A test that is not in it is "
        "reported as unpriced, and never as free.",
    )
    region = forms.CharField(label="Where do these prices hold?", max_length=200)
    day = forms.DateField(label="As of", widget=forms.DateInput({"type": "date"}))
    currency = forms.CharField(label="Currency", help_text="Such as EUR.", max_length=20)
    reason = reason_field("Why does the protocol change?", "The report prints this.")


@study_page(access.coordinates)
def prices(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PricesForm.of(request)
    if study.state == Study.State.DRAFT:
        del form.fields["reason"]
    if form.is_valid():
        given = form.cleaned_data
        with form.showing_refusals(), saved_upload(given["file"]) as path:
            listed = {
                "region": given["region"],
                "date": given["day"],
                "currency": given["currency"],
            }
            reading: list[str] = []
            listed["tests"] = read_prices(path, reading.append)
            revise(study, member, {"analysis": {"prices": listed}}, given.get("reason", ""))
            tests = counted(len(listed["tests"]), "test")
            said = " ".join((f"The price list is saved, with {tests}.", *reading))
            return done(request, member, said, "prices")
    present = Protocol.stored(study.protocol).analysis.prices
    return show(request, member, "study/prices.html", form=form, present=present)


class CardsForm(ProtocolForm):
    """A field is named for its part and setting."""

    watched = ("cards", "registration")
    number = forms.IntegerField(widget=forms.HiddenInput)
    reason = reason_field("Why does the protocol change?", "The report prints this.")

    def __init__(self, *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        protocol = self.study.protocol
        stored = {"registration": protocol["registration"], **protocol["cards"]}
        for part, section in _PARTS.items():
            for name, asked in section.model_fields.items():
                if name in _OWN_FIELDS:
                    self.fields[f"{part}__{name}"] = field = _OWN_FIELDS[name]()
                    field.initial = stored[part].get(name, "")
                    continue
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
    form = CardsForm.of(request, study=study, initial={"number": number})
    if form.is_valid():
        with form.showing_refusals():
            given, entered = form.cleaned_data, {card: form.entered(card) for card in CARDS}
            sections = {"cards": entered, "registration": form.entered("registration")}
            with form.unless_stale():
                made = revise(study, member, sections, given["reason"], given["number"])
            if made:
                return done(request, member, f"Amendment {number} is in force.", "protocol")
            return done(request, member, "The plan and cards are saved.")
    return show(request, member, "study/cards.html", form=form)
