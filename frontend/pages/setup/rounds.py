"""Beginning the next round, and its terms while it is a draft."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.rounds.beginning import begin_round, check_beginner, question_for_a_round
from annotate.errors import Refusal
from cases import access, key
from cases.models import Member, Study
from frontend.pages.setup.new_study import TitleForm
from frontend.pages.study_page import LinesField, PageForm, done, one_of, show, study_page
from reviews.protocol.design import DesignSection
from reviews.protocol.differences import as_typed, from_typed, unit_of
from reviews.protocol.document import Protocol
from reviews.setup.next_round import title_after
from reviews.setup.round_terms import pinned_labels, set_terms
from reviews.setup.rounds import round_of
from reviews.staffing.matching import lines


class NextRoundForm(TitleForm):
    baseline = one_of("Which system is the new version to replace?")
    field_order = ["baseline", "title"]


@study_page(access.runs)
def next_round_page(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    form = NextRoundForm.of(request, initial={"title": title_after(study.title)})
    try:
        check_beginner(member)
        question_for_a_round(study)
    except Refusal as refusal:
        return show(request, member, "setup/next_round.html", obstacle=str(refusal))
    form.offer("baseline", {name: name for name in key.disclose_for_results(study, member).facts()})
    if form.is_valid():
        with form.showing_refusals():
            return redirect(
                "overview", begin_round(study, member, **form.cleaned_data, by_a_click=True).slug
            )
    return show(request, member, "setup/next_round.html", form=form)


class TermsForm(PageForm):
    margin = forms.FloatField(label="Margin: how much worse is still acceptable")
    tolerance = forms.FloatField(
        label="Safety floor: most cases with severe harm, in % (optional)",
        help_text="Its cases are all rated twice, changed or not. Without a floor, severe harm is "
        "reported but rejects nothing.",
        required=False,
        min_value=0.01,
        max_value=99,
    )
    max_seconds = forms.FloatField(
        label="Most seconds, for 95% of the new answers (optional)", required=False
    )
    max_cost = forms.FloatField(
        label="Most that a new answer may cost, on average (optional)",
        help_text="These two need answers that come with their seconds or cost.",
        required=False,
    )
    pinned = LinesField(
        label="Pinned cases (optional)",
        help_text="One id on each line. They are always reviewed, and reported apart.",
        required=False,
    )


@study_page(access.coordinates)
def terms_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, protocol = member.study, Protocol.stored(member.study.protocol)
    if not (round_of(study) and protocol.design and study.state == Study.State.DRAFT):
        return redirect("overview", study.slug)
    form = TermsForm.of(request, initial=_shown(study, protocol, protocol.design))
    form.fields[
        "margin"
    ].help_text = f"On “{protocol.aimed.label}”. Give it {unit_of(protocol.aimed)}."
    if not any(question.is_harm for question in protocol.form.questions):
        del form.fields["tolerance"]
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            terms = {name: given[name] for name in ("max_seconds", "max_cost")}
            terms["margin"] = from_typed(given["margin"], protocol.aimed)
            tolerance = given.get("tolerance") and given["tolerance"] / 100
            set_terms(study, member, terms, tolerance, lines(given["pinned"]))
            return done(request, member, "The terms are saved.")
    return show(request, member, "setup/round_terms.html", form=form)


def _shown(study: Study, protocol: Protocol, design: DesignSection) -> dict[str, Any]:
    tolerance = protocol.analysis.harm_tolerance
    return design.model_dump() | {
        "margin": design.margin and as_typed(design.margin, protocol.aimed),
        "tolerance": tolerance and round(100 * tolerance, 6),
        "pinned": "\n".join(pinned_labels(study)),
    }
