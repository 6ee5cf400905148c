import json
from collections.abc import Iterable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from frontend.pages.carrying import entries
from frontend.pages.reviewer.controls import problems_shown
from frontend.pages.reviewer.queue import go_on, reviewer_context
from frontend.pages.study_page import user_of
from frontend.transfers import image_reply
from reviews.forms.responses import InvalidResponse
from reviews.guessing.guesses import DONT_KNOW, guess_for, make_ready, submit_guess
from reviews.models import Guess
from reviews.showing.blinded import blinded_guess, case_image


def guess_page(request: HttpRequest, token: str) -> HttpResponse:
    guess = guess_for(user_of(request), token)
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            submit_guess(guess, dict(request.POST.lists()))
            messages.success(request, _("Guess saved."))
            return go_on(guess.reviewer)
        except InvalidResponse as invalid:
            problems = invalid.problems
    if not make_ready(guess):
        return go_on(guess.reviewer)
    blinded, entered = blinded_guess(guess), entries(request)
    offered = [(str(n), option) for n, option in enumerate(blinded.options, 1)]
    options = _radios([*offered, (DONT_KNOW, _("I don’t know"))], entered.get("option"))
    for option, answer in zip(options, blinded.line_up, strict=False):
        option["answer"] = answer
    context = {
        "guess": blinded,
        **reviewer_context(guess.reviewer),
        "options": options,
        "guesses": json.dumps([value for value, _ in offered]),
        "confidences": _radios(Guess.Confidence.choices, entered.get("confidence")),
        "cue": entered.get("cue", ""),
        "problems": problems_shown(problems),
    }
    return render(request, "review/guess.html", context)


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    return image_reply(case_image(guess_for(user_of(request), token), number))


def _radios(choices: Iterable[tuple[str, object]], chosen: str | None) -> list[dict[str, object]]:
    return [
        {"value": value, "label": label, "checked": value == chosen} for value, label in choices
    ]
