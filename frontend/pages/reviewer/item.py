"""Reviewing an item, or skipping it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from adjudication.completion import complete_review
from frontend.pages.reviewer.controls import controls_of, panes_of
from frontend.pages.reviewer.queue import go_on
from frontend.pages.study_page import PageForm, reason_field, user_of
from reviews.blinded import blinded_item, case_image, study_card
from reviews.drafts import save_draft
from reviews.forms.fields import fields_of
from reviews.forms.responses import InvalidResponse, Response
from reviews.models import Assignment
from reviews.own_work import own_progress
from reviews.queue.opening import assignment_for, is_in_hand
from reviews.skips import skip
from reviews.submission import Outcome

_SAID = {
    Outcome.STORED: (messages.SUCCESS, "Review saved."),
    Outcome.ALREADY_STORED: (messages.SUCCESS, "Review saved."),
    Outcome.EARLIER_STANDS: (
        messages.WARNING,
        "You had already submitted that review. What you submitted first still stands.",
    ),
    Outcome.NOT_COUNTED: (
        messages.WARNING,
        "That item was no longer on your list, so your review is kept but does not count.",
    ),
    Outcome.TOO_SOON: (
        messages.WARNING,
        "Not submitted yet: the study asks for more reading time. Your entries are kept.",
    ),
    Outcome.EXPIRED: (
        messages.WARNING,
        "Not submitted: that item’s time ran out. It comes back with your entries.",
    ),
}
_DETOURS = ("skip", "object")  # routes that the form's other buttons lead to


def review(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    response: Response = assignment.draft or {}
    problems: dict[str, str] = {}
    if request.method == "POST":
        response = dict(request.POST.lists())
        if (detour := request.POST.get("detour")) in _DETOURS:
            save_draft(assignment, response)
            return redirect(detour, token)
        try:
            messages.add_message(request, *_SAID[complete_review(assignment, response)])
            return go_on(assignment.reviewer)
        except InvalidResponse as invalid:
            save_draft(assignment, response)
            problems = invalid.problems
    if not is_in_hand(assignment):
        return go_on(assignment.reviewer)
    item = blinded_item(assignment)
    context = {
        "own": own_progress(assignment.reviewer),
        "problems": problems,
        **panes_of(item, controls_of(fields_of(item.form), response, problems)),
    }
    return render(request, "review/item.html", context)


class SkipForm(PageForm):
    reason = forms.ChoiceField(
        label="Why?",
        choices=Assignment.Skip.choices,
        widget=forms.RadioSelect,
        error_messages={"required": "Choose a reason."},
    )
    fault = reason_field(
        "If it is faulty, what is wrong? (optional)", "An adjudicator will look into it."
    )


def skip_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    form = SkipForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            if skip(assignment, **form.cleaned_data):
                messages.success(request, "Thank you. That item has been taken off your list.")
            return go_on(assignment.reviewer)
    if not (is_in_hand(assignment) and assignment.is_ordinary):
        return go_on(assignment.reviewer)
    context = {"form": form, "token": token, "card": study_card(assignment.reviewer.study)}
    return render(request, "review/skip.html", context)


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    found = case_image(assignment_for(user_of(request), token), number)
    return HttpResponse(found.content, content_type=found.media_type)
