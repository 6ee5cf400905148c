"""Watching a study's progress and releasing more work."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from adjudication.progress import progress_of
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page
from reviews.batches import create_batch, stock_of
from reviews.guesses import call_for_guesses, is_asked
from reviews.protocol import Protocol


@study_page(access.belongs)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    if not access.reads_reports(member):
        return redirect("next", member.study.slug)
    progress = progress_of(member.study)
    return show(
        request, member, "study/overview.html", progress=progress, guessing=is_asked(member.study)
    )


class BatchForm(PageForm):
    number = forms.IntegerField(widget=forms.HiddenInput)
    cases = forms.IntegerField(label="Number of cases", min_value=1)
    reviewers = forms.TypedMultipleChoiceField(
        label="Who gives the first two opinions?",
        help_text="The work is shared evenly. Third opinions can go to any adjudicator.",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least two reviewers."},
    )
    deadline = forms.DateField(
        label="Deadline (optional)", required=False, widget=forms.DateInput({"type": "date"})
    )


@study_page(access.coordinates)
def new_batch(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    stock = stock_of(study)
    panel = dict(study.members.filter(reviews=True).values_list("pk", "name"))
    usual = Protocol(**study.protocol).planning.batch_cases
    form = BatchForm.of(
        request,
        initial={
            "number": study.batches.count() + 1,
            "cases": min(usual, len(stock.ready)),
            "reviewers": list(panel),
        },
    )
    cast(forms.ChoiceField, form.fields["reviewers"]).choices = list(panel.items())
    if form.is_valid():
        with form.showing_refusals():
            batch = create_batch(study, member, **form.cleaned_data)
            messages.success(request, f"Batch {batch.number} has been made and is being assigned.")
            return redirect("overview", study.slug)
    return show(request, member, "study/new_batch.html", form=form, stock=stock)


@study_page(access.coordinates)
@require_POST
def call_guesses(request: HttpRequest, member: Member) -> HttpResponse:
    if call_for_guesses(member):
        messages.success(request, "Reviewers will be asked for their guesses at their next visit.")
    else:
        messages.info(request, "Everyone who has rated something has already been asked.")
    return redirect("overview", member.study.slug)
