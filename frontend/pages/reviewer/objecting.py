from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotate.errors import NotFound, Refusal
from frontend.pages.carrying import entries
from frontend.pages.reviewer.controls import form_of, panes_of
from frontend.pages.reviewer.queue import go_on
from frontend.pages.study_page import PageForm, one_of, remark_field, user_of
from reviews.assigning.opening import assignment_for, is_in_hand
from reviews.forms.responses import InvalidResponse
from reviews.models import Assignment
from reviews.objections import raising
from reviews.protocol.document import Protocol
from reviews.reviewing.skips import skip
from reviews.showing.blinded import blinded_item, study_card

_SENT = _("Sent to an adjudicator. You will be told the outcome.")


class SkipForm(PageForm):
    reason = forms.ChoiceField(
        label=_("Why?"),
        choices=Assignment.Skip.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose a reason.")},
    )
    fault = remark_field(
        _("A note (optional)"),
        _("If the item is faulty, an adjudicator reads it. Otherwise the study’s key holder does."),
    )


def skip_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    form = SkipForm.of(request)
    if case_alone := Protocol.stored(assignment.reviewer.study.protocol).form.case_alone:
        reasons = [each for each in Assignment.Skip if each != Assignment.Skip.RECOGNISED]
        form.offer("reason", {each.value: each.label for each in reasons})
    if form.is_valid():
        with form.showing_refusals():
            if skip(assignment, form.cleaned_data["reason"], form.cleaned_data["fault"]):
                messages.success(request, _("Thank you. That item has been taken off your list."))
            return go_on(assignment.reviewer)
    if not (form.errors or is_in_hand(assignment)) or not assignment.is_ordinary:
        return go_on(assignment.reviewer)
    context = {"form": form, "token": token, "card": study_card(assignment.reviewer.study)}
    return render(request, "review/skip.html", context | {"case_alone": case_alone})


class ObjectionForm(PageForm):
    about = one_of(_("What do you object to?"))
    reason = remark_field(
        _("What is wrong?"),
        _("An adjudicator reads this, without your name. Leave out how you would rate the item."),
    )


def object_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if not raising.may_object(assignment):
        raise NotFound
    in_hand, slug = is_in_hand(assignment), assignment.reviewer.study.slug
    form = ObjectionForm.of(request)
    form.offer("about", {about.value: about.label for about in raising.grounds_open_to(assignment)})
    if form.is_valid():
        with form.showing_refusals():
            raising.raise_objection(assignment, **form.cleaned_data)
            messages.success(request, _SENT)
            return redirect("own_reviews" if assignment.submitted_at else "next", slug)
    # An item whose time has run out is not shown, or it could be read off the clock.
    shown = panes_of(blinded_item(assignment)) if in_hand or assignment.submitted_at else {}
    context = {"form": form, "card": study_card(assignment.reviewer.study)}
    return render(request, "review/object.html", context | shown)


def correct(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    if not raising.may_correct(assignment):
        raise Refusal(_("This review can no longer be corrected."))
    entered = entries(request)
    response, reason = dict(entered.lists()), entered.get("reason", "")
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            raising.ask_to_correct(assignment, response, reason)
            messages.success(request, _SENT)
            return redirect("own_reviews", assignment.reviewer.study.slug)
        except InvalidResponse as invalid:
            problems = invalid.problems
        except Refusal as refusal:
            problems = {"reason": str(refusal)}
    form = form_of(blinded_item(assignment), response, problems)
    return render(request, "review/correct.html", form | {"reason": reason})
