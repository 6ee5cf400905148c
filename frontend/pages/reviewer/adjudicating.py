"""An adjudicator's two pages: the second stage of a dispute, and the ruling on an objection."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from adjudication.disputes.rulings import appeal_for, may_rule, rule
from adjudication.disputes.second_stage import decide, hearing_for, may_decide
from frontend.pages.carrying import entries
from frontend.pages.reviewer.controls import form_of, panes_of
from frontend.pages.reviewer.queue import go_on
from frontend.pages.study_page import PageForm, one_of, remark_field, user_of
from frontend.transfers import image_reply
from reviews.assigning.opening import assignment_for
from reviews.forms.fields import fields_of
from reviews.forms.responses import InvalidResponse
from reviews.objections.routing import objection_for
from reviews.showing.blinded import blinded_item, case_image

_MOVED_ON = _("That was already settled, or had gone to someone else.")


def decide_page(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_for(user_of(request), token)
    entered = entries(request)
    response, reason = dict(entered.lists()), entered.get("reason", "")
    problems: dict[str, str] = {}
    if request.method == "POST":
        try:
            seen = request.POST.get("revisions", "")
            final = None if "unanswerable" in response else response
            if decide(assignment, final, reason, int(seen[:9]) if seen.isdecimal() else None):
                messages.success(request, _("Decision saved."))
            else:
                messages.info(request, _MOVED_ON)
            return go_on(assignment.reviewer)
        except InvalidResponse as invalid:
            problems = invalid.problems
    if not may_decide(assignment):
        return go_on(assignment.reviewer)
    hearing = hearing_for(assignment)
    form = form_of(blinded_item(assignment), response, problems, only=hearing.to_decide)
    return render(request, "review/decide.html", form | {"hearing": hearing, "reason": reason})


class RulingForm(PageForm):
    outcome = one_of(_("What should happen?"))
    reference = forms.CharField(
        label=_("The reference answer"),
        help_text=_("Change it only if you chose to correct it."),
        required=False,
        widget=forms.Textarea({"rows": 5}),
    )
    reason = remark_field(_("Why?"), _("The reviewer reads this, without your name."))


def rule_page(request: HttpRequest, token: str) -> HttpResponse:
    objection, adjudicator = objection_for(user_of(request), token)
    if not may_rule(objection):
        if request.method == "POST":
            messages.info(request, _MOVED_ON)
        return go_on(adjudicator)
    appeal = appeal_for(objection)
    form = RulingForm.of(request, initial={"reference": appeal.reference})
    labels = {outcome.value: outcome.label for outcome in appeal.outcomes}
    if not appeal.correction:  # After "Annul the item", "it" would be taken for the item.
        labels["rejected"] = _("Reject the objection")
    form.offer("outcome", labels)
    if appeal.reference is None:
        del form.fields["reference"]
    if form.is_valid():
        with form.showing_refusals():
            if rule(objection, adjudicator, **form.cleaned_data):
                messages.success(request, _("Ruling saved."))
            else:
                messages.info(request, _MOVED_ON)
            return go_on(adjudicator)
    fields = fields_of(appeal.item.form, appeal.item.wording)
    context = {"form": form, "appeal": appeal, "fields": fields}
    return render(request, "review/rule.html", context | panes_of(appeal.item))


def image(request: HttpRequest, token: str, number: int) -> HttpResponse:
    objection, adjudicator = objection_for(user_of(request), token)
    return image_reply(case_image(objection.assignment, number, adjudicator))
