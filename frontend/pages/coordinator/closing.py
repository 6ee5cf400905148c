"""Ending a study: locking, unlocking, unblinding, archiving and deleting it."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.lifecycle.closing import lock_study, unblind_study, unlock_study
from adjudication.lifecycle.retiring import archive_study, delete_study, may_delete
from adjudication.monitoring.progress import progress_of
from annotate.accounts.sign_in import signed_in_freshly
from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, done, reason_field, show, study_page


class LockForm(PageForm):
    reason = reason_field("Why stop now?", "The report prints this.")


@study_page(access.coordinates)
def lock(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state != Study.State.OPEN:
        return redirect("overview", study.slug)
    form, fresh = LockForm.of(request), signed_in_freshly(request)
    if form.is_valid():
        with form.showing_refusals():
            lock_study(study, member, form.cleaned_data["reason"], signed_in_freshly=fresh)
            return done(request, member, "The study is locked.")
    context = {"form": form, "fresh": fresh, "progress": progress_of(study)}
    return show(request, member, "study/lock.html", **context)


class UnlockForm(PageForm):
    reason = reason_field("Why must it open again?", "Every later report prints this.")


@study_page(access.coordinates)
def unlock(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if not study.locked_at:
        return redirect("overview", study.slug)
    form, fresh = UnlockForm.of(request), signed_in_freshly(request)
    if form.is_valid():
        with form.showing_refusals():
            unlock_study(study, member, form.cleaned_data["reason"], signed_in_freshly=fresh)
            return done(request, member, "The study is open again.")
    return show(request, member, "study/unlock.html", form=form, fresh=fresh)


@study_page(access.holds_key)
def unblind(request: HttpRequest, member: Member) -> HttpResponse:
    study = member.study
    if study.state == Study.State.UNBLINDED:
        return redirect("report", study.slug)
    form = PageForm.of(request)
    fresh = signed_in_freshly(request)
    if form.is_valid():
        with form.showing_refusals():
            unblind_study(member, signed_in_freshly=fresh)
            return done(request, member, "The study is unblinded.", "report")
    return show(request, member, "study/unblind.html", form=form, fresh=fresh)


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
