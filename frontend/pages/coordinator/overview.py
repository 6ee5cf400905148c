from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from adjudication.monitoring.agenda import agenda_of
from adjudication.monitoring.dashboard.agreement import LATEST_ITEMS, latest_agreement
from adjudication.monitoring.dashboard.items import find_items, line_of, sees_cases
from adjudication.monitoring.dashboard.schedule import schedule_of, stuck_in
from adjudication.monitoring.progress import progress_of
from adjudication.monitoring.quality.assess import assess_reviewers
from adjudication.snapshot.build import take_snapshot
from cases import access
from cases.models import Member, Study
from frontend.pages.setup.checklist import checklist
from frontend.pages.study_page import PageForm, optional_line, show, study_page
from frontend.reporting.reports import verdict_for
from reviews.guessing.guesses import call_for_guesses, is_asked
from reviews.setup.simulator_check import has_a_patient

_STATUSES = {
    "": "Any",
    "waiting": "Waiting for reviews",
    "disputed": "With a third expert",
    "settled": "Has a verdict",
    "harm": "Flagged for severe harm",
}


@study_page(access.belongs)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if not access.reads_reports(member):
        return redirect("next", member.study.slug)
    study = member.study
    if study.state == Study.State.DRAFT:
        return checklist(request, member)
    progress = progress_of(study, with_names=member.coordinates)
    context: dict[str, Any] = {"progress": progress, "guessing": is_asked(study)}
    context["agenda"] = agenda_of(member, progress=progress, verdict=verdict_for(member))
    context["has_a_patient"] = member.holds_key and has_a_patient(study)
    if study.state == Study.State.OPEN:
        context |= {
            "schedule": schedule_of(study),
            "stuck": stuck_in(study, progress),
            "agreement": latest_agreement(study, member) if progress.reviews_done else [],
            "latest_items": LATEST_ITEMS,
        }
    return show(request, member, "study/overview.html", **context)


@study_page(access.coordinates)
@require_POST
def call_guesses(request: HttpRequest, member: Member) -> HttpResponse:
    if call_for_guesses(member):
        messages.success(request, "Reviewers will be asked for their guesses at their next visit.")
    else:
        messages.info(request, "Everyone who has rated something has already been asked.")
    return redirect("overview", member.study.slug)


@study_page(access.coordinates)
def quality(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    assessed = assess_reviewers(take_snapshot(study, member))
    rows = [
        {
            "name": reviewer.name,
            "address": reverse("member", args=[study.slug, reviewer.pk]),
            "quality": assessed[reviewer.pseudonym],
        }
        for reviewer in study.members.filter(pseudonym__in=assessed)
    ]
    return show(request, member, "study/quality.html", rows=rows)


class SearchForm(PageForm):
    search = optional_line("Case or reviewer")
    status = forms.ChoiceField(label="State", required=False, choices=list(_STATUSES.items()))
    batch = forms.IntegerField(label="Batch", required=False, min_value=1, max_value=100_000)


@study_page(access.coordinates)
def items(request: HttpRequest, member: Member) -> HttpResponse:
    form, with_case = SearchForm(request.GET), sees_cases(member.study, member)
    if not with_case:
        del form.fields["search"]
    form.is_valid()
    found = find_items(member.study, member, **form.cleaned_data)
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    lines = [line_of(item, with_case=with_case) for item in page]
    context = {"form": form, "page": page, "lines": lines, "with_case": with_case}
    return show(request, member, "study/items.html", **context)
