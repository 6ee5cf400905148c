"""A reviewer's pages. Their templates get blinded objects, and never a model."""

from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from adjudication.completion import complete_review
from cases import access
from cases.models import Member
from frontend.pages.study_page import study_page, user_of
from reviews.blinded import BlindedItem, blinded_item, case_image, own_progress, study_card
from reviews.fatigue import Break
from reviews.forms.responses import Field, InvalidResponse, Response, fields_of
from reviews.queue import ToGuess, ToReview, assignment_for, is_in_hand, next_step
from reviews.submission import Outcome, hand_back_as_recognised

_SAID = {
    Outcome.STORED: (messages.SUCCESS, "Review saved."),
    Outcome.ALREADY_STORED: (messages.SUCCESS, "Review saved."),
    Outcome.EARLIER_STANDS: (
        messages.WARNING,
        "You had already submitted that review. What you submitted first still stands.",
    ),
    Outcome.NOT_COUNTED: (
        messages.WARNING,
        "You had handed that item back, so your review is kept but does not count.",
    ),
}


@study_page(access.reviews)
def next_page(request: HttpRequest, reviewer: Member) -> HttpResponse:
    step = next_step(reviewer)
    if isinstance(step, ToReview | ToGuess):
        return _page_of(step)
    context = {"card": study_card(reviewer.study), "own": own_progress(reviewer)}
    if isinstance(step, Break):
        return render(request, "review/break.html", {**context, "break": step})
    return render(request, "review/idle.html", {**context, "idle": step})


def go_on(reviewer: Member) -> HttpResponse:
    step = next_step(reviewer)
    if isinstance(step, ToReview | ToGuess):
        return _page_of(step)
    return redirect("next", reviewer.study.slug)


def _page_of(step: ToReview | ToGuess) -> HttpResponse:
    return redirect("review" if isinstance(step, ToReview) else "guess", step.token)


def review(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    response: Response = dict(request.POST.lists())
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            messages.add_message(request, *_SAID[complete_review(assignment, response)])
            return go_on(assignment.reviewer)
        except InvalidResponse as invalid:
            problems = invalid.problems
    if not is_in_hand(assignment):
        return go_on(assignment.reviewer)
    item = blinded_item(assignment)
    context = {
        "item": item,
        "card": item.study,
        "own": own_progress(assignment.reviewer),
        "problems": problems,
        **_controls(item, response, problems),
    }
    return render(request, "review/item.html", context)


@require_POST
def recognised(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if hand_back_as_recognised(assignment):
        messages.success(request, "Thank you. That item has been taken off your list.")
    return go_on(assignment.reviewer)


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    found = case_image(assignment_for(user_of(request), token), number)
    return HttpResponse(found.content, content_type=found.media_type)


@dataclass(frozen=True)
class _Control:
    field: Field
    text: str
    options: list[dict[str, object]]
    problem: str


def _controls(item: BlindedItem, response: Response, problems: dict[str, str]) -> dict[str, object]:
    def on(side: str | None) -> list[_Control]:
        return [
            _Control(
                field,
                "".join(response.get(field.name, ())),
                [
                    {**vars(option), "checked": str(option.value) in response.get(field.name, ())}
                    for option in field.options
                ],
                problems.get(field.name, ""),
            )
            for field in fields_of(item.form)
            if field.side == side
        ]

    return {
        "panes": [
            {"side": side.upper(), "answer": answer, "controls": on(side)}
            for side, answer in zip("ab", item.answers, strict=False)
        ],
        "pair_controls": on(None),
    }
