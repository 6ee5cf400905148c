"""Watching a study's progress."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from adjudication.progress import progress_of
from cases import access
from cases.models import Member
from frontend.pages.study_page import show, study_page
from reviews.guesses import call_for_guesses, is_asked


@study_page(access.belongs)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if not access.reads_reports(member):
        return redirect("next", member.study.slug)
    progress = progress_of(member.study, with_names=member.coordinates)
    return show(
        request, member, "study/overview.html", progress=progress, guessing=is_asked(member.study)
    )


@study_page(access.coordinates)
@require_POST
def call_guesses(request: HttpRequest, member: Member) -> HttpResponse:
    if call_for_guesses(member):
        messages.success(request, "Reviewers will be asked for their guesses at their next visit.")
    else:
        messages.info(request, "Everyone who has rated something has already been asked.")
    return redirect("overview", member.study.slug)
