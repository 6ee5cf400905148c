from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST

from adjudication.disputes.completion import complete_and_go_on, undo_review
from annotate.errors import NotFound, Refusal
from frontend.pages.carrying import carried, carry, entries
from frontend.pages.reviewer.controls import form_of
from frontend.pages.reviewer.queue import go_on, reviewer_context
from frontend.pages.study_page import user_of
from frontend.transfers import image_reply
from reviews.assigning.opening import assignment_for, is_in_hand, is_unfinished
from reviews.forms.icd10 import search
from reviews.forms.marks import entered_marks
from reviews.forms.responses import InvalidResponse, Response
from reviews.models import Assignment
from reviews.objections.raising import may_correct
from reviews.queue.steps import ToReview
from reviews.reviewing.drafts import has_entries, put_off, save_draft
from reviews.reviewing.submission import Outcome
from reviews.reviewing.undo import TOO_LATE, may_undo
from reviews.showing.blinded import blinded_item, case_image
from reviews.staffing.fatigue import time_limit

_SAVED = _("Review saved.")
_WARNINGS = {
    Outcome.EARLIER_STANDS: _(
        "You had already submitted that review. What you submitted first still stands."
    ),
    Outcome.NOT_COUNTED: _(
        "That item was no longer on your list, so your review is kept but does not count."
    ),
    Outcome.TOO_SOON: _(
        "Not submitted yet: the study asks for more reading time. Your entries are kept."
    ),
    Outcome.EXPIRED: _(
        "Not submitted: that item ran out of time, or was put off. It returns with your entries."
    ),
}
_DETOURS = ("review", "skip", "object")  # routes that the form's other buttons lead to
# The page's script sends its item's token in this field. It can put the next item's address into
# the browser's history, so the reply can be that item's page, and need not be a redirect.
_SHOWING = "showing"


@login_not_required
def review(request: HttpRequest, token: str) -> HttpResponse:
    # On a reload, some browsers send the last item's form again, to the address of this one.
    if request.POST.get(_SHOWING, token) != token:
        return redirect("review", token)
    response: Response = dict(request.POST.lists())
    if not request.user.is_authenticated:
        if response and is_unfinished(token):  # The sign-in has expired over a filled-in form.
            carry(request, request.path)
        return redirect_to_login(request.path)
    assignment = assignment_for(user_of(request), token)
    if kept := carried(request):
        save_draft(assignment, dict(kept.lists()))
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            return _hand_in(request, assignment, response)
        except InvalidResponse as invalid:
            save_draft(assignment, response)
            problems = invalid.problems
    if not is_in_hand(assignment):
        return go_on(assignment.reviewer)
    return _item_page(request, assignment, problems)


def _item_page(
    request: HttpRequest, assignment: Assignment, problems: dict[str, str]
) -> HttpResponse:
    draft = assignment.draft or {}
    form = form_of(blinded_item(assignment), draft, problems, marking=True)
    context = reviewer_context(assignment.reviewer) | form
    context |= {
        "has_draft": has_entries(draft),
        "limit": time_limit(assignment, form["item"].minutes_allowed),
        "address": reverse("review", args=[assignment.token]),
    }
    return render(request, "review/item.html", context)


def _hand_in(request: HttpRequest, assignment: Assignment, response: Response) -> HttpResponse:
    detour = request.POST.get("detour")
    if detour in _DETOURS:
        save_draft(assignment, response)
        if detour != "object" and assignment.state == "open" and not is_in_hand(assignment):
            messages.warning(request, _WARNINGS[Outcome.EXPIRED])
        return redirect(detour, assignment.token)
    if detour == "later":
        if not put_off(assignment, response):
            messages.info(
                request, _("That is your last item for now. It waits, with your entries.")
            )
            return redirect("home")
        messages.info(request, _("That item comes back after the others, with your entries."))
        return go_on(assignment.reviewer)
    outcome, step = complete_and_go_on(assignment, response)
    if outcome in (Outcome.STORED, Outcome.ALREADY_STORED):
        messages.success(request, _SAVED)
    else:
        messages.warning(request, _WARNINGS[outcome])
    if isinstance(step, ToReview) and _SHOWING in response:
        return _item_page(request, step.assignment, {})
    return go_on(assignment.reviewer, step)


@require_POST
def autosave(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    save_draft(assignment, dict(request.POST.lists()), request.POST.getlist("changed"))
    if is_in_hand(assignment):
        return JsonResponse({"state": "saved", "draft": assignment.draft})
    return JsonResponse({"state": "gone", "draft": {}})


def undo(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if assignment.submitted_at is None:
        raise NotFound
    entered: Response = dict(entries(request).lists())
    response = entered or assignment.draft or {}
    problems: dict[str, str] = {}
    try:
        if request.method == "POST":
            undo_review(assignment, response)
            messages.success(request, _SAVED)
            return go_on(assignment.reviewer)
        if not may_undo(assignment):
            raise Refusal(TOO_LATE)
    except InvalidResponse as invalid:
        problems = invalid.problems
    except Refusal as refusal:
        if not may_correct(assignment):
            raise
        # What they entered goes on into a request for a correction.
        form = form_of(blinded_item(assignment), entered, {"reason": str(refusal)})
        marked = "\n".join(f"“{m['quote']}” {m['comment']}" for m in entered_marks(entered))
        return render(request, "review/correct.html", form | {"reason": marked})
    form = form_of(blinded_item(assignment), response, problems, marking=True)
    return render(request, "review/undo.html", form)


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    return image_reply(case_image(assignment_for(user_of(request), token), number))


@require_http_methods(["GET", "HEAD", "POST"])
def icd10_page(request: HttpRequest) -> HttpResponse:
    """The words are posted: in an address, a diagnosis would stay in histories and logs."""
    words = request.POST.get("words", "")[:200]
    return render(request, "review/icd10.html", {"words": words, "found": search(words)})
