from collections.abc import Callable
from functools import partial

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from adjudication.disputes import exclusions
from adjudication.lifecycle.erasure import erase, may_erase, traces_of
from annotate.accounts.sign_in import signed_in_freshly
from cases import access
from cases.membership.links import may_issue_link, may_rescue, rescue_key_holder
from cases.membership.members import roles_of
from cases.models import Member
from cases.studies.changes import UNLOCKED
from cases.tables import limits
from frontend.pages.background_form import BackgroundForm
from frontend.pages.coordinator.new_links import show_links
from frontend.pages.coordinator.panel import issue_links
from frontend.pages.study_page import PageForm, reason_field, show, study_page, tick
from reviews.panel import standing
from reviews.panel.invitations import mail_invitation
from reviews.panel.profiles import set_background
from reviews.protocol.document import Protocol
from reviews.staffing.roster import profiles_of

_BUTTONS: dict[str, tuple[Callable[[Member, Member], None], str]] = {
    "pause": (partial(standing.pause_reviewer, paused=True), "{} is paused."),
    "resume": (partial(standing.pause_reviewer, paused=False), "{} can review again."),
    "retrain": (standing.retrain, "{} will do the training before their next item."),
    "include": (exclusions.include_again, "{} is no longer excluded."),
    "remove": (standing.remove_member, "{} has been removed."),
    "restore": (standing.restore_member, "{} is in the study again."),
    "mail": (mail_invitation, "A new link is being mailed to {}."),
}


class DutiesForm(PageForm):
    capacity = forms.IntegerField(
        label="Capacity (optional)",
        help_text="The most first reviews that they give in the whole study.",
        required=False,
        min_value=0,
        max_value=limits.CAPACITY,
    )
    adjudicates = tick("May settle disputes and objections")


class ExclusionForm(PageForm):
    reason = reason_field("Why?", "The report prints this, so leave out their name.")


@study_page(access.coordinates)
def member_page(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    study = member.study
    person = get_object_or_404(study.members, pk=member_id)
    profile = profiles_of(study).filter(pk=member_id).first()
    back = redirect("member", study.slug, member_id)
    if button := _BUTTONS.get(request.POST.get("action", "")):
        button[0](person, member)
        messages.success(request, button[1].format(person.name))
        return back
    changes: dict[str, PageForm] = {}
    if profile and not person.removed_at and study.state in UNLOCKED:
        now = {"capacity": profile.capacity, "adjudicates": person.adjudicates}
        duties = DutiesForm.of(request, "duties", initial=now)
        exclusion = ExclusionForm.of(request, "exclude")
        background = BackgroundForm.of(request, "background", profile=profile)
        changes = {"duties": duties, "exclusion": exclusion, "background": background}
        for form in filter(PageForm.is_valid, changes.values()):
            with form.showing_refusals():
                if form is duties:
                    standing.set_duties(person, member, **form.cleaned_data)
                elif form is exclusion:
                    exclusions.exclude_reviewer(person, member, **form.cleaned_data)
                else:
                    given = background.background(), background.new_conflicts()
                    set_background(person, member, *given)
                messages.success(request, "Saved.")
                return back
    return show(
        request,
        member,
        "study/member.html",
        person=person,
        roles=roles_of(person),
        profile=profile,
        may_link=may_issue_link(member, person),
        may_rescue=may_rescue(member, person),
        fresh=signed_in_freshly(request),
        may_remove=standing.may_remove(member, person),
        erased=standing.is_erased(person),
        may_erase=may_erase(member, person),
        has_training=Protocol.stored(study.protocol).training.comes_first,
        mail=settings.MAIL_IS_ON,
        **changes,
    )


@study_page(access.coordinates)
@require_POST
def new_link(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    return issue_links(request, member, [get_object_or_404(member.study.members, pk=member_id)])


@study_page(access.coordinates)
@require_POST
def rescue(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    holder = get_object_or_404(member.study.members, pk=member_id)
    token = rescue_key_holder(holder, member, signed_in_freshly=signed_in_freshly(request))
    return show_links(request, member, {holder: token})


@study_page(access.coordinates)
def erase_page(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.study.members, pk=member_id)
    back = redirect("member", member.study.slug, member_id)
    if standing.is_erased(person):  # After a double click.
        return back
    traces, form = traces_of(person, member), PageForm.of(request, "erase")
    if form.is_valid():
        with form.showing_refusals():
            erase(traces, member)
            messages.success(request, "Their name and address are erased. Their reviews stay.")
            return back
    return show(request, member, "study/erase.html", form=form, person=person, traces=traces)
