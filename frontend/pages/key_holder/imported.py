"""Importing ratings that were collected elsewhere."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.timezone import localtime

from adjudication.external.imported import ROLES, RatingColumns, import_ratings
from adjudication.external.imported.withdrawing import imports_of, withdraw_import
from annotate.errors import NotFound, Refusal
from cases import access
from cases.models import Member
from cases.tables.problems import each_problem
from frontend.pages.key_holder.previewing import form_to_import, show_preview
from frontend.pages.study_page import PageForm, show, study_page
from frontend.uploaded_files import saved_upload
from reviews.protocol.document import Protocol
from reviews.staffing.matching import terms

_LABELS = {"system_a": "system A", "system_b": "system B", "kind": "kind of review"}


class RatingsForm(PageForm):
    file = forms.FileField(
        label="Spreadsheet of ratings",
        help_text="With the columns case, system, rater, question and value; or with a column for "
        "each rater, or for each question. For a pair: system_a, system_b and winner.",
    )
    sheet = forms.CharField(label="Sheet", required=False)
    raters = forms.CharField(
        label="A column for each rater", help_text="Such as: Ana, Ben", required=False
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for role in ROLES:
            label = f"Column for the {_LABELS.get(role, role)}"
            self.fields[role] = forms.CharField(label=label, required=False)

    def columns(self) -> RatingColumns:
        given = self.cleaned_data
        return RatingColumns(
            raters=tuple(terms(given["raters"])),
            named={role: given[role] for role in ROLES if given[role]},
            sheet=given["sheet"] or None,
        )


@study_page(access.holds_key)
def import_ratings_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, (form, preview) = member.study, form_to_import(request, member, RatingsForm)
    if form.is_valid():
        try:
            with saved_upload(form.cleaned_data["file"]) as path:
                imported = import_ratings(study, member, path, form.columns(), preview=preview)
        except NotFound:
            raise
        except Refusal as refusal:
            for problem in each_problem(refusal):
                form.add_error(None, problem)
        else:
            if preview:
                return show_preview(request, member, form, imported)
            messages.success(request, " ".join([imported.summary, *imported.notes]))
            return redirect("overview", study.slug)
    questions = Protocol.stored(study.protocol).form.as_rated()
    return show(request, member, "study/import_ratings.html", form=form, questions=questions)


class WithdrawalForm(PageForm):
    number = forms.TypedChoiceField(label="Import", coerce=int, widget=forms.RadioSelect)
    reason = forms.CharField(label="Reason", help_text="The report prints it.", max_length=2_000)


@study_page(access.holds_key)
def imports_page(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, WithdrawalForm.of(request)
    imports = imports_of(study, member)
    form.offer("number", {i.number: f"{i.what}, {localtime(i.at):%Y-%m-%d %H:%M}" for i in imports})
    if form.is_valid():
        with form.showing_refusals():
            messages.success(request, withdraw_import(study, member, **form.cleaned_data))
            return redirect("overview", study.slug)
    return show(request, member, "study/imports.html", form=form, imports=imports)
