"""Objecting to an item, and asking to correct a review."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotate.errors import NotFound, Refusal
from frontend.pages.reviewer.controls import form_of, panes_of
from frontend.pages.study_page import PageForm, reason_field, user_of
from reviews.assigning.opening import assignment_for, is_in_hand
from reviews.forms.responses import InvalidResponse
from reviews.objections.raising import (
    ask_to_correct,
    grounds_open_to,
    may_correct,
    may_object,
    raise_objection,
)
from reviews.showing.blinded import blinded_item, study_card

_SENT = _("Sent to an adjudicator. You will be told the outcome.")


class ObjectionForm(PageForm):
    about = forms.ChoiceField(
        label=_("What do you object to?"),
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose one.")},
    )
    reason = reason_field(
        _("What is wrong?"),
        _("An adjudicator reads this, without your name. Leave out how you would rate the item."),
    )


def object_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if not may_object(assignment):
        raise NotFound
    in_hand, slug = is_in_hand(assignment), assignment.reviewer.study.slug
    form = ObjectionForm.of(request)
    form.offer("about", {about.value: about.label for about in grounds_open_to(assignment)})
    if form.is_valid():
        with form.showing_refusals():
            raise_objection(assignment, **form.cleaned_data)
            messages.success(request, _SENT)
            return redirect("own_reviews" if assignment.submitted_at else "next", slug)
    # An item whose time has run out is not shown, or it could be read off the clock.
    shown = panes_of(blinded_item(assignment)) if in_hand or assignment.submitted_at else {}
    context = {"form": form, "card": study_card(assignment.reviewer.study)}
    return render(request, "review/object.html", context | shown)


def correct(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if not may_correct(assignment):
        raise Refusal(_("This review can no longer be corrected."))
    response, reason = dict(request.POST.lists()), request.POST.get("reason", "")
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            ask_to_correct(assignment, response, reason)
            messages.success(request, _SENT)
            return redirect("own_reviews", assignment.reviewer.study.slug)
        except InvalidResponse as invalid:
            problems = invalid.problems
        except Refusal as refusal:
            problems = {"reason": str(refusal)}
    form = form_of(blinded_item(assignment), response, problems)
    return render(request, "review/correct.html", form | {"reason": reason})
