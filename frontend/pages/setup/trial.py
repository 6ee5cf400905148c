"""Trying the study as a reviewer."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access
from cases.models import Member
from frontend.pages.reviewer.controls import form_of
from frontend.pages.study_page import show, study_page
from reviews.forms.fields import fields_of
from reviews.forms.responses import InvalidResponse, read_response
from reviews.setup.trial import trial_image, trial_item


@study_page(access.runs)
def trial(request: HttpRequest, member: Member, turn: int) -> HttpResponse:
    item, response = trial_item(member, turn), dict(request.POST.lists())
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            read_response(fields_of(item.form), response, swapped=False)
        except InvalidResponse as invalid:
            problems = invalid.problems
        else:
            messages.success(request, "That review was complete. Nothing was stored.")
            return redirect("trial", member.study.slug, turn + 1)
    context = form_of(item, response, problems, marking=True)
    return show(request, member, "setup/trial.html", image_base=f"{request.path}image/", **context)


@study_page(access.runs)
def image(request: HttpRequest, member: Member, turn: int, number: int) -> HttpResponse:
    found = trial_image(member, turn, number)
    return HttpResponse(found.content, content_type=found.media_type)
