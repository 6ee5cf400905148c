from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from frontend.pages.reviewer.queue import go_on
from frontend.pages.study_page import PageForm, reason_field, user_of
from reviews.assigning.opening import assignment_for, is_in_hand
from reviews.models import Assignment
from reviews.protocol.document import Protocol
from reviews.reviewing.skips import skip
from reviews.showing.blinded import study_card


class SkipForm(PageForm):
    reason = forms.ChoiceField(
        label=_("Why?"),
        choices=Assignment.Skip.choices,
        widget=forms.RadioSelect,
        error_messages={"required": _("Choose a reason.")},
    )
    fault = reason_field(
        _("If it is faulty, what is wrong? (optional)"), _("An adjudicator will look into it.")
    )


def skip_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    form = SkipForm.of(request)
    if case_alone := Protocol.stored(assignment.reviewer.study.protocol).form.case_alone:
        reasons = [each for each in Assignment.Skip if each != Assignment.Skip.RECOGNISED]
        form.offer("reason", {each.value: each.label for each in reasons})
    if form.is_valid():
        with form.showing_refusals():
            if skip(assignment, **form.cleaned_data):
                messages.success(request, _("Thank you. That item has been taken off your list."))
            return go_on(assignment.reviewer)
    if not (is_in_hand(assignment) and assignment.is_ordinary):
        return go_on(assignment.reviewer)
    context = {"form": form, "token": token, "card": study_card(assignment.reviewer.study)}
    return render(request, "review/skip.html", context | {"case_alone": case_alone})
