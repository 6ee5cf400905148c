from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from cases import access
from cases.models import Member, Study
from frontend.pages.reviewer.controls import panes_of
from frontend.pages.study_page import study_page, user_of
from frontend.pages.zones import follow_device, zone_for
from reviews.collecting.writing import asked_to_write
from reviews.panel.profiles import profile_of
from reviews.queue import steps
from reviews.queue.next_step import next_step
from reviews.queue.own_work import own_counts
from reviews.queue.prompts import in_words
from reviews.reviewing.undo import on_offer
from reviews.showing.blinded import blinded_notice, study_card
from reviews.showing.notices import mark_read, notice_for
from reviews.staffing.fatigue import Break

_ROUTES: dict[type[steps.ToOpen], str] = {
    steps.ToRead: "notice",
    steps.ToReview: "review",
    steps.ToDecide: "decide",
    steps.ToRule: "rule",
    steps.ToGuess: "guess",
}


@study_page(access.reviews)
def next_page(request: HttpRequest, reviewer: Member) -> HttpResponse:
    follow_device(request, reviewer)
    if asked_to_write(reviewer):
        return redirect("next_to_write", reviewer.study.slug)
    step = next_step(reviewer, volunteering=request.method == "POST")
    if page := _page_of(reviewer, step):
        return page
    context = reviewer_context(reviewer) | {"step": step, "prompt": in_words(reviewer, step)}
    template = "review/break.html" if isinstance(step, Break) else "review/idle.html"
    with timezone.override(zone_for(request, profile_of(reviewer))):
        return render(request, template, context)


def reviewer_context(reviewer: Member) -> dict[str, Any]:
    undoable = on_offer(reviewer) if reviewer.study.state == Study.State.OPEN else None
    return {
        "card": study_card(reviewer.study),
        "own": own_counts(reviewer),
        "unblinded": reviewer.rates_unblinded,
        "undo": undoable and undoable.token,
    }


def go_on(reviewer: Member, step: steps.Step | None = None) -> HttpResponse:
    return _page_of(reviewer, step or next_step(reviewer)) or redirect("next", reviewer.study.slug)


def _page_of(reviewer: Member, step: steps.Step) -> HttpResponse | None:
    if isinstance(step, steps.ToConsent):
        return redirect("profile", reviewer.study.slug)
    return redirect(_ROUTES[type(step)], step.token) if isinstance(step, steps.ToOpen) else None


def notice(request: HttpRequest, token: str) -> HttpResponse:
    found = notice_for(user_of(request), token)
    if request.method == "POST":
        mark_read(found)
        return go_on(found.member)
    blinded = blinded_notice(found)
    context = {"notice": blinded, "card": blinded.study}
    shown = panes_of(blinded.practice) if blinded.practice else {}
    return render(request, "review/notice.html", context | shown)
