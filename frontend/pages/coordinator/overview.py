"""Watching a study's progress."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from adjudication.monitoring.dashboard.agreement import LATEST_ITEMS, latest_agreement
from adjudication.monitoring.dashboard.schedule import schedule_of, stuck_in
from adjudication.monitoring.progress import progress_of
from cases import access
from cases.models import Member, Study
from frontend.pages.setup.checklist import checklist
from frontend.pages.study_page import show, study_page
from reviews.guessing.guesses import call_for_guesses, is_asked
from reviews.panel.invitations import without_a_link


@study_page(access.belongs)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if not access.reads_reports(member):
        return redirect("next", member.study.slug)
    study = member.study
    if study.state == Study.State.DRAFT:
        return checklist(request, member)
    progress = progress_of(study, with_names=member.coordinates)
    context: dict[str, Any] = {"progress": progress, "guessing": is_asked(study)}
    if study.state == Study.State.OPEN:
        context |= {
            "schedule": schedule_of(study),
            "stuck": stuck_in(study, progress),
            "agreement": latest_agreement(study, member) if progress.reviews_done else [],
            "latest_items": LATEST_ITEMS,
            "unlinked": len(without_a_link(study, member)) if member.coordinates else 0,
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
