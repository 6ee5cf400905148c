from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from adjudication.report.agreement.pilot import Pilot, pilot_of
from adjudication.snapshot.build import take_snapshot
from adjudication.stats.study_size import Assumptions, needs_of
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page
from reviews.setup.outline import reviews_a_case


def _number(
    label: str, help_text: str = "", low: float = 0.001, high: float = 1e6, **options: Any
) -> forms.FloatField:
    options = {"required": "initial" in options} | options
    return forms.FloatField(
        label=label, help_text=help_text, min_value=low, max_value=high, **options
    )


class PlannerForm(PageForm):
    reviews_a_case = _number(
        "Reviews for each case", "Of all its items, with repeats and third opinions.", initial=15
    )
    minutes_a_review = _number("Minutes a review", initial=3)
    share_half_width = _number(
        "Margin of error for a share, in percentage points (optional)", "", 0.01, 50
    )
    share = _number("The share that you expect, in %", "", 0.1, 99.9, initial=50)
    items_a_case = _number("Items of each case that the share counts", "", 1, initial=1)
    correlation = _number("Correlation between those items", "", 0, 1, initial=0.3)
    alpha_half_width = _number("Margin of error for alpha (optional)", "", 0.001, 1)
    pilot_half_width = _number("Alpha’s margin of error in a pilot", "", 0.001, 2)
    pilot_cases = forms.IntegerField(
        label="Cases in that pilot", required=False, min_value=1, max_value=1_000_000
    )
    tolerance = _number("Tolerated rate of severe harm, in % (optional)", "", 0.001, 99)

    def clean(self) -> None:
        given = self.cleaned_data
        for aim, needed in _AIMS.items():
            for name in needed if given.get(aim) else ():
                if name not in self.errors and not given.get(name):
                    self.add_error(name, "Your aim needs this too.")
        if not self.errors and not any(map(given.get, _AIMS)):
            raise forms.ValidationError("Give a margin of error or a tolerated rate.")


_AIMS = {
    "share_half_width": [],
    "alpha_half_width": ["pilot_half_width", "pilot_cases"],
    "tolerance": [],
}


@study_page(access.reads_reports)
def planner(request: HttpRequest, member: Member) -> HttpResponse:
    pilot = pilot_of(take_snapshot(member.study, member)) if "pilot" in request.GET else None
    form = PlannerForm.of(request, initial=_from_pilot(pilot) if pilot else _from_plan(member))
    needs = needs_of(Assumptions(**form.cleaned_data)) if form.is_valid() else []
    return show(request, member, "study/planner.html", form=form, needs=needs, pilot=pilot)


def _from_plan(member: Member) -> dict[str, float]:
    each = reviews_a_case(member.study)
    return {"reviews_a_case": round(each, 1)} if each else {}


def _from_pilot(pilot: Pilot) -> dict[str, float]:
    measured = {
        "reviews_a_case": pilot.reviews_a_case,
        "minutes_a_review": round(pilot.minutes_a_review or 0, 1),
        "pilot_half_width": pilot.alpha_half_width,
        "pilot_cases": pilot.cases,
    }
    return {name: max(round(value, 3), 0.001) for name, value in measured.items() if value}
