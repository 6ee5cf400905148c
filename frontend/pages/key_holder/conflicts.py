"""The key holder's check of declared conflicts."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from cases import access, key
from cases.models import Member
from cases.studies.changes import UNLOCKED
from frontend.pages.study_page import PageForm, show, study_page
from reviews.panel.conflicts import declared_conflicts, tie_to_system


class TieForm(PageForm):
    declared = forms.ChoiceField(label="Whoever declares")
    system = forms.TypedChoiceField(label="gets no answer by", coerce=int)


@study_page(access.holds_key)
def conflicts(request: HttpRequest, member: Member) -> HttpResponse:
    found = declared_conflicts(member)
    form = TieForm.of(request)
    form.offer("declared", {"": "Choose"} | {each.declared: each.declared for each in found})
    form.offer("system", {"": "Choose", **key.disclose_system_names(member)})
    if form.is_valid():
        with form.showing_refusals():
            tie_to_system(member, **form.cleaned_data)
            messages.success(request, "Saved. Their work on that system goes to others.")
            return redirect("conflicts", member.study.slug)
    changeable = member.study.state in UNLOCKED
    return show(
        request,
        member,
        "blinding/conflicts.html",
        conflicts=found,
        form=form,
        changeable=changeable,
    )
