from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from adjudication.lifecycle.closing import lock_study, unblind_study, unlock_study
from adjudication.monitoring.progress import progress_of
from annotate.accounts.sign_in import signed_in_freshly
from cases import access
from cases.models import Member, Study
from frontend.pages.study_page import PageForm, reason_field, show, study_page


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
            messages.success(request, "The study is locked.")
            return redirect("overview", study.slug)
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
            messages.success(request, "The study is open again.")
            return redirect("overview", study.slug)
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
            messages.success(request, "The study is unblinded.")
            return redirect("report", study.slug)
    return show(request, member, "study/unblind.html", form=form, fresh=fresh)
