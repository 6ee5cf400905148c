"""What a draft is to find out, and how large that makes it."""

from typing import Any

from django import forms
from django.http import HttpRequest

from adjudication.looks.pilots import measured_in
from annotate.errors import Refusal
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, user_of
from reviews.forms.questions import Question
from reviews.protocol.design import AIMS
from reviews.protocol.differences import as_typed, from_typed, unit_of
from reviews.protocol.document import Protocol
from reviews.setup.aims import Sized
from reviews.setup.rounds import round_of

_SIZES = ("difference", "hours", "max_cases")
# What counts as changed goes by what the page showed, which may be older than today's forecast.
_AS_SHOWN: dict[str, Any] = {"required": False, "show_hidden_initial": True}


def aim_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="What do you want to find out?",
        help_text="For the first three, the study stops as soon as it knows, which saves hours.",
        choices=[*AIMS.items(), ("", "Only a description")],
        required=False,
        widget=forms.RadioSelect,
    )


class AimForm(PageForm):
    """It shows all three measures of size. Whichever is changed then decides the other two."""

    aim = aim_field()
    margin = forms.FloatField(
        label="Margin: how much worse is still acceptable",
        error_messages={"required": "Non-inferiority needs one."},
        show_hidden_initial=True,
    )
    difference = forms.FloatField(label="Smallest difference to find", **_AS_SHOWN)
    hours = forms.FloatField(
        label="Hours to spend, at most", min_value=0.1, max_value=10_000_000, **_AS_SHOWN
    )
    max_cases = forms.IntegerField(label="Cases to use, at most", min_value=2, **_AS_SHOWN)
    pilot = forms.ChoiceField(
        label="Pilot (optional)",
        help_text="Its variance and minutes replace the usual ones.",
        required=False,
    )

    _protocol: Protocol
    _question: Question
    _pilots: dict[str, Member]

    @classmethod
    def for_draft(
        cls, request: HttpRequest, member: Member, found: Sized | None
    ) -> "AimForm | None":
        """None for a kind of study that takes no aim."""
        protocol = Protocol.stored(member.study.protocol)
        if not (question := protocol.aimed if protocol.design else protocol.open_to_an_aim):
            return None
        form = cls(request.POST if "aim" in request.POST else None)
        form._protocol, form._question = protocol, question
        form._pilots = {
            each.study.slug: each
            for each in access.memberships(user_of(request)).exclude(study__launched_at=None)
            if access.reads_reports(each)
        }
        if round_of(member.study):
            form.offer("aim", {"non-inferior": AIMS["non-inferior"]})
            form.fields["aim"].help_text, form.fields["aim"].required = "", True
        form._show(found)
        return form

    def _show(self, found: Sized | None) -> None:
        design, wanted = self._protocol.design, {"aim"}
        self.initial["aim"] = design.aim if design else ""
        size = "margin" if self["aim"].value() == "non-inferior" else "difference"
        self.fields[size].help_text = f"Give it {unit_of(self._question)}."
        if design or size == "margin":
            wanted.add(size)
        if design:
            least = found.forecast.difference if found else None
            for name, shown in (
                ("margin", design.margin),
                ("difference", design.difference or least),
            ):
                self.initial[name] = as_typed(shown, self._question) if shown else None
            titles = {slug: f"{each.study.title} ({slug})" for slug, each in self._pilots.items()}
            if used := design.measured_in:
                titles.setdefault(used, used)
            self.offer("pilot", {"": "None", **titles})
            self.initial["pilot"] = used
            wanted.update(["pilot"] * bool(titles))
        if found:
            hours = found.given.hours or round(found.most_hours, 1)
            self.initial.update(hours=hours, max_cases=found.design.cases)
            wanted |= {"hours", "max_cases"}
        for name in self.fields.keys() - wanted:
            del self.fields[name]

    def clean(self) -> None:
        given = self.cleaned_data
        typed = {name for name in self.changed_data if given.get(name) is not None}
        if {"difference", "hours"} <= typed:
            self.add_error("hours", "Change this or the difference, since each decides the other.")
        for name in typed & {"margin", "difference"}:
            try:
                given[name] = from_typed(given[name], self._question)
            except Refusal as refusal:
                self.add_error(name, str(refusal))

    def design(self) -> dict[str, Any] | None:
        before, given = self._protocol.design, self.cleaned_data
        if not given["aim"]:
            return None
        needless = "difference" if given["aim"] == "non-inferior" else "margin"
        design = (before.model_dump() if before else {}) | {"aim": given["aim"], needless: None}
        if needless == "margin":
            design |= dict.fromkeys(("max_seconds", "max_cost"))
        if changed := [name for name in ("margin", *_SIZES) if name in self.changed_data]:
            design |= dict.fromkeys(_SIZES) | {name: given[name] for name in changed}
        if "pilot" in self.changed_data:
            pilot = self._pilots.get(given["pilot"])
            design |= (
                measured_in(pilot.study, pilot, self._question)
                if pilot
                else dict.fromkeys(("sd", "minutes", "measured_in"))
            )
        return design
