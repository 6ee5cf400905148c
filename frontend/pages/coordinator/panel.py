from collections.abc import Sequence
from functools import partial
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from cases import access
from cases.importing.people import read_people
from cases.membership.links import issue_link
from cases.membership.members import Role, roles_of
from cases.models import Member
from cases.studies.changes import UNLOCKED
from cases.tables import limits
from frontend.pages.coordinator.new_links import show_links
from frontend.pages.study_page import PageForm, done, show, study_page
from frontend.transfers import saved_upload
from reviews.models import Profile
from reviews.panel.invitations import invite, mail_invitation, without_a_link
from reviews.panel.profiles import unmet_wishes
from reviews.panel.unblinded_reviewer import join_pilot, may_join_pilot
from reviews.staffing.roster import profiles_of


@study_page(access.coordinates)
def panel(request: HttpRequest, member: Member) -> HttpResponse:
    profiles = {profile.pk: profile for profile in profiles_of(member.study)}
    search = request.GET.get("search", "").strip()
    everyone: list[dict[str, Any]] = [
        {"member": person, "roles": roles_of(person), "profile": profiles.get(person.pk)}
        for person in member.study.members.select_related("user")
    ]
    return show(
        request,
        member,
        "study/panel.html",
        people=[row for row in everyone if search.casefold() in _words_of(**row)],
        search=search,
        is_long=len(everyone) > 10,
        unmet=unmet_wishes(member.study),
        may_join_pilot=may_join_pilot(member),
        unlinked=len(without_a_link(member.study, member)),
    )


@study_page(access.coordinates_with_key)
@require_POST
def join_pilot_page(request: HttpRequest, member: Member) -> HttpResponse:
    join_pilot(member)
    return done(
        request, member, "You have joined the panel. Your reviews are marked unblinded.", "panel"
    )


def _words_of(member: Member, roles: list[Role], profile: Profile | None) -> str:
    background = [*profile.specialties, *profile.languages, profile.standing] if profile else []
    return " ".join([member.name, member.email, *roles, *background]).casefold()


class InvitationForm(PageForm):
    people = forms.CharField(
        label="Who?",
        help_text="One person on each line: a name, an email address, or both. You can paste "
        "recipients from a mail, or cells from a spreadsheet.",
        required=False,
        strip=False,
        max_length=limits.PASTED_CHARACTERS,
        widget=forms.Textarea({"rows": 5}),
    )
    file = forms.FileField(
        label="Or choose a spreadsheet",
        help_text="CSV or XLSX, with a column for name or email. It may also have profession, "
        "specialties, years in practice, country, languages, conflicts, capacity and adjudicates.",
        required=False,
    )
    role = forms.TypedChoiceField(
        label="Role",
        coerce=Role,
        initial=Role.ADJUDICATOR,
        widget=forms.RadioSelect,
        choices=[
            (Role.ADJUDICATOR, "Reviewer who may also settle disputes"),
            (Role.REVIEWER, "Reviewer"),
            (Role.OBSERVER, "Observer, who reads reports"),
            (Role.COORDINATOR, "Coordinator"),
        ],
    )

    def clean(self) -> None:
        given = [self.cleaned_data.get("people", "").strip(), self.cleaned_data.get("file")]
        if not self.errors and sum(map(bool, given)) != 1:
            raise forms.ValidationError("Either type the people or choose a spreadsheet.")


@study_page(access.coordinates)
def invite_page(request: HttpRequest, member: Member) -> HttpResponse:
    initial = {} if member.study.state in UNLOCKED else {"role": Role.OBSERVER}
    form, warn = InvitationForm.of(request, initial=initial), partial(messages.warning, request)
    if form.is_valid():
        with form.showing_refusals():
            if form.cleaned_data["file"]:
                with saved_upload(form.cleaned_data["file"]) as path:
                    people = read_people(path, warn)
            else:
                people = read_people(form.cleaned_data["people"], warn)
            by_mail = settings.MAIL_IS_ON and "by_mail" in request.POST
            invited = invite(
                member.study, member, people, form.cleaned_data["role"], by_mail=by_mail
            )
            return issue_links(request, member, invited, by_mail=by_mail)
    return show(request, member, "study/invite.html", form=form, mail=settings.MAIL_IS_ON)


@study_page(access.coordinates)
@require_POST
def send_links(request: HttpRequest, member: Member) -> HttpResponse:
    """For a panel that came with a copied study."""
    people = without_a_link(member.study, member)
    if not people:
        return redirect("panel", member.study.slug)
    if by_mail := settings.MAIL_IS_ON:
        for person in people:
            if person.email:
                mail_invitation(person, member)
    return issue_links(request, member, people, by_mail=by_mail)


def issue_links(
    request: HttpRequest, member: Member, people: Sequence[Member], *, by_mail: bool = False
) -> HttpResponse:
    tokens = {p: issue_link(p, member) for p in people if not (by_mail and p.email)}
    return show_links(request, member, tokens, mailed=len(people) - len(tokens))
