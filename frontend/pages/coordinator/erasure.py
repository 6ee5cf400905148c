"""Erasing a departing member's name and address."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from adjudication.lifecycle.erasure import erase, traces_of
from cases import access
from cases.models import Member
from frontend.pages.study_page import PageForm, show, study_page
from reviews.panel.standing import is_erased


@study_page(access.coordinates)
def erase_page(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.study.members, pk=member_id)
    back = redirect("member", member.study.slug, member_id)
    if is_erased(person):  # After a double click.
        return back
    traces, form = traces_of(person, member), PageForm.of(request, "erase")
    if form.is_valid():
        with form.showing_refusals():
            erase(traces, member)
            messages.success(request, "Their name and address are erased. Their reviews stay.")
            return back
    return show(request, member, "study/erase.html", form=form, person=person, traces=traces)
