"""What a draft is to find out, and how large that makes it."""

from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest

from adjudication.looks.pilots import copied_from, measured_in
from annotate.errors import Refusal
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, user_of
from reviews.forms.questions import Question
from reviews.protocol.design import AIMS, aimed_question, usual_difference
from reviews.protocol.document import Protocol
from reviews.setup.aims import Sized

_DESCRIBE = "Only a description"
_SIZES = ("difference", "hours", "max_cases")


def aim_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label="What do you want to find out?",
        help_text="For the first three, the study stops as soon as it knows, which saves hours.",
        choices=[*AIMS.items(), ("", _DESCRIBE)],
        required=False,
        widget=forms.RadioSelect,
    )


def proposed(aim: str, protocol: Protocol) -> dict[str, Any] | None:
    """With a margin to begin from, which the plan and the launch show."""
    if not aim:
        return None
    try:
        question = aimed_question(protocol.form)
    except ValueError as why:
        raise Refusal(f"Choose “{_DESCRIBE}” for this kind of study: {why}.") from why
    return {"aim": aim, "margin": usual_difference(question) if aim == "non-inferior" else None}


class AimForm(PageForm):
    """It shows all three measures of size. Whichever is changed then decides the other two."""

    aim = aim_field()
    margin = forms.FloatField(required=False)
    difference = forms.FloatField(required=False)
    hours = forms.FloatField(label="Hours to spend, at most", required=False, min_value=0.1)
    max_cases = forms.IntegerField(label="Cases to use, at most", required=False, min_value=2)
    pilot = forms.ChoiceField(
        label="Pilot (optional)",
        help_text="Its variance and minutes replace the usual ones.",
        required=False,
    )

    @classmethod
    def for_draft(cls, request: HttpRequest, member: Member, found: Sized | None) -> "AimForm":
        protocol = Protocol.stored(member.study.protocol)
        form = cls.of(
            request, "aim", initial={"aim": protocol.design.aim if protocol.design else ""}
        )
        form._protocol = protocol
        form._pilots = {
            each.study.slug: each
            for each in access.memberships(user_of(request)).exclude(study__launched_at=None)
            if access.reads_reports(each)
        }
        form._show(found, copied_from(member.study))
        return form

    _protocol: Protocol
    _pilots: dict[str, Member]

    def _show(self, found: Sized | None, original: int | None) -> None:
        design, wanted = self._protocol.design, {"aim"}
        if design:
            question, size = self._protocol.aimed, "margin" if design.margin else "difference"
            wanted |= {size, *["hours", "max_cases"] * bool(found), *["pilot"] * bool(self._pilots)}
            _label(self.fields[size], size, question)
            least = found.forecast.difference if found else design.difference
            self.initial[size] = _shown(design.margin or design.difference or least, question)
        if found:
            hours = (design and design.hours) or round(found.most_hours, 1)
            self.initial.update(hours=hours, max_cases=found.design.cases)
        titles = {slug: f"{each.study.title} ({slug})" for slug, each in self._pilots.items()}
        self.offer("pilot", {"": "As before" if design and design.sd else "None", **titles})
        if design and not design.sd:
            sources = (slug for slug, each in self._pilots.items() if each.study_id == original)
            self.initial["pilot"] = next(sources, "")
        for name in self.fields.keys() - wanted:
            del self.fields[name]

    def design(self) -> dict[str, Any] | None:
        before, given = self._protocol.design, self.cleaned_data
        if before is None or given["aim"] != before.aim:
            design = proposed(given["aim"], self._protocol)
            kept = before.model_dump(include={"question", "sd", "minutes"}) if before else {}
            return design and kept | design
        design, question = before.model_dump(), self._protocol.aimed
        if changed := [name for name in ("margin", *_SIZES) if name in self.changed_data]:
            design |= dict.fromkeys(_SIZES)
        for name in changed:
            is_lead = name in ("margin", "difference") and given[name] is not None
            design[name] = _meant(given[name], question) if is_lead else given[name]
        if pilot := self._pilots.get(given.get("pilot", "")):
            design |= measured_in(pilot.study, pilot, question)
        return design


def _label(field: Any, size: str, question: Question) -> None:
    what = (
        "Margin: how much worse is still acceptable"
        if size == "margin"
        else "Smallest difference to find"
    )
    if question.is_preference:
        whose = "the baseline’s" if size == "margin" else "the better system’s"
        field.help_text = f"As {whose} percentage of the votes: 60 is 60% against 40%."
        field.validators += [MinValueValidator(50.1), MaxValueValidator(99)]
    else:
        unit = question.unit or "points of the scale" if question.has_mean else "percentage points"
        field.help_text = f"In {unit}."
        field.validators.append(MinValueValidator(0.001))
    field.label = what


def _shown(size: float | None, question: Question) -> float | None:
    if not size:
        return None
    shown = 50 + 50 * size if question.is_preference else size if question.has_mean else 100 * size
    return int(rounded) if (rounded := float(f"{shown:.3g}")).is_integer() else rounded


def _meant(shown: float, question: Question) -> float:
    if question.is_preference:
        return round(shown / 50 - 1, 9)
    return shown if question.has_mean else round(shown / 100, 9)
