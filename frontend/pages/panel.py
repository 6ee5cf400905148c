"""Who is in a study, and inviting more."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from annotate.errors import NotFound
from cases import access
from cases.links import LINK_DAYS, issue_link, may_issue_link
from cases.members import Role, add_member, roles_of
from cases.models import Member
from frontend.addresses import link_address
from frontend.pages.study_page import PageForm, show, study_page


class InvitationForm(PageForm):
    name = forms.CharField(label="Name", max_length=200)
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


@study_page(access.coordinates)
def panel(request: HttpRequest, member: Member) -> HttpResponse:
    form = InvitationForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            name, role = form.cleaned_data["name"], form.cleaned_data["role"]
            return _show_link(request, member, add_member(member.study, name, role, actor=member))
    people = [
        {"member": person, "roles": roles_of(person), "may_link": may_issue_link(member, person)}
        for person in member.study.members.select_related("user")
    ]
    return show(request, member, "study/panel.html", form=form, people=people)


@study_page(access.coordinates)
@require_POST
def new_link(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = member.study.members.filter(pk=member_id).first()
    if person is None:
        raise NotFound
    return _show_link(request, member, person)


def _show_link(request: HttpRequest, member: Member, person: Member) -> HttpResponse:
    address = link_address(issue_link(person, member), request.build_absolute_uri("/"))
    context = {"link": address, "days": LINK_DAYS, "is_local": not settings.PUBLIC_URL}
    return show(request, member, "study/link.html", person=person, **context)
