"""Archiving and deleting a study."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.lifecycle.retiring import archive_study, delete_study, may_delete
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page


class DeletionForm(PageForm):
    confirmation = forms.CharField(required=False, widget=forms.TextInput({"autocomplete": "off"}))


@study_page(access.coordinates)
def manage(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if (action := request.POST.get("action")) in ("archive", "restore"):
        archive_study(study, member, archived=action == "archive")
        return redirect("manage", study.slug)
    form = DeletionForm.of(request, "delete")
    form.fields["confirmation"].label = f"To confirm, type {study.slug}"
    if form.is_valid():
        with form.showing_refusals():
            delete_study(study, member, form.cleaned_data["confirmation"])
            messages.success(request, f"“{study.title}” is deleted.")
            return redirect("home")
    return show(request, member, "study/manage.html", form=form, may_delete=may_delete(study))
