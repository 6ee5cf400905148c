from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers as s

from adjudication.disputes import exclusions
from annotate.accounts.models import Scope
from annotate.errors import Refusal
from cases import access
from cases.importing.people.rows import PersonRow, people_in
from cases.membership.links import issue_link
from cases.membership.members import Role, roles_of
from cases.models import Member
from cases.tables import limits
from cases.tables.table import Cell, FileTable, Row
from frontend.api.operations import Call, operation
from frontend.api.running.studies import OwnStudy, own_study
from frontend.api.shapes import Given, Reply, optional_text, texts, whole_number
from frontend.mail.addresses import link_address
from reviews.panel import standing, unblinded_reviewer
from reviews.panel.invitations import invite
from reviews.setup import drafting

_INVITABLE = [role.value for role in Role if role != Role.KEY_HOLDER]
_CHANGES: dict[str, Callable[[Member, Member], None]] = {
    "pause": partial(standing.pause_reviewer, paused=True),
    "resume": partial(standing.pause_reviewer, paused=False),
    "retrain": standing.retrain,
    "include": exclusions.include_again,
    "remove": standing.remove_member,
    "restore": standing.restore_member,
}


class PanelMember(Reply):
    id = s.IntegerField()
    name = s.CharField()
    email = s.CharField()
    roles = texts()
    standing = s.CharField(help_text="Empty for someone who is simply at work.")
    capacity = s.IntegerField(allow_null=True)


class Invited(Reply):
    member = PanelMember()
    link = s.CharField(allow_null=True, help_text="It works once. Null if it is being mailed.")


class Invitations(Reply):
    invited = Invited(many=True)


class Person(Given):
    name = optional_text()
    email = optional_text(254)
    profession = optional_text()
    specialties = texts(required=False, max_length=50)
    languages = texts(required=False, max_length=50)
    conflicts = texts(required=False, max_length=100)
    country = optional_text()
    years_in_practice = whole_number(0, limits.YEARS, required=False)
    capacity = whole_number(0, limits.CAPACITY, required=False)


class Invitation(Given):
    people = s.ListField(child=Person(), min_length=1, max_length=limits.PEOPLE)
    role = s.ChoiceField(_INVITABLE, default=Role.ADJUDICATOR.value)
    by_mail = s.BooleanField(default=False)


class Duties(Given):
    capacity = whole_number(0, limits.CAPACITY, allow_null=True)
    adjudicates = s.BooleanField()


class Standing(Given):
    action = s.ChoiceField([*_CHANGES, "exclude"])
    reason = optional_text(1000, "For an exclusion. The report prints it.")


class KeyHolder(Given):
    name = s.CharField(max_length=200)


def _shown(member: Member) -> dict[str, Any]:
    profile = getattr(member, "profile", None)
    return vars(member) | {
        "roles": roles_of(member),
        "standing": profile.standing if profile else "Removed" if member.removed_at else "",
        "capacity": profile.capacity if profile else None,
    }


def _invited(call: Call, member: Member, token: str | None) -> dict[str, Any]:
    link = token and link_address(token, call.request.build_absolute_uri("/"))
    return {"member": _shown(member), "link": link}


def _member(call: Call, member_id: int) -> Member:
    return get_object_or_404(call.study.members, pk=member_id)


def _people(given: list[dict[str, Any]]) -> list[PersonRow]:
    """As a table, so that they meet the same checks as a spreadsheet's rows."""
    rows = [
        Row(f"person {number}", {name: _cell(v) for name, v in person.items() if v not in ("", [])})
        for number, person in enumerate(given, 1)
    ]
    return people_in(FileTable("people", tuple(Person().fields), rows))


def _cell(value: Any) -> Cell:
    return value if isinstance(value, list) else str(value)


@operation(Scope.READ, access.coordinates, lists=PanelMember)
def list_members(call: Call) -> object:
    """Everyone in the study"""
    return call.page(call.study.members.select_related("profile"), _shown)


@operation(Scope.MANAGE, access.coordinates, takes=Invitation, gives=Invitations, status=201)
def invite_people(call: Call) -> object:
    """Invite all of these people, or none. Whoever opens a link is signed in as that person"""
    people, role, by_mail = (call.given[name] for name in ("people", "role", "by_mail"))
    if by_mail and not settings.MAIL_IS_ON:
        raise Refusal("This installation sends no mail. Pass the links on yourself.")
    with transaction.atomic():
        members = invite(call.study, call.member, _people(people), Role(role), by_mail=by_mail)
        tokens = {m: issue_link(m, call.member) for m in members if not (by_mail and m.email)}
    return {"invited": [_invited(call, member, tokens.get(member)) for member in members]}


@operation(Scope.MANAGE, access.coordinates, gives=Invited, status=201)
def renew_link(call: Call, member_id: int) -> object:
    """A new sign-in link, which cancels the member's earlier ones"""
    member = _member(call, member_id)
    return _invited(call, member, issue_link(member, call.member))


@operation(Scope.MANAGE, access.coordinates, takes=Duties, gives=PanelMember)
def set_duties(call: Call, member_id: int) -> object:
    """A reviewer's most first reviews, and whether they settle disputes"""
    standing.set_duties(_member(call, member_id), call.member, **call.given)
    return _shown(_member(call, member_id))


@operation(Scope.MANAGE, access.coordinates, takes=Standing, gives=PanelMember)
def change_standing(call: Call, member_id: int) -> object:
    """Pause, retrain, exclude or remove a member, or undo that"""
    exclude = partial(exclusions.exclude_reviewer, reason=call.given["reason"])
    _CHANGES.get(call.given["action"], exclude)(_member(call, member_id), call.member)
    return _shown(_member(call, member_id))


@operation(Scope.KEY, access.coordinates, takes=KeyHolder, gives=Invited, status=201)
def hand_over_key(call: Call) -> object:
    """Make yourself a blind coordinator, before any answer is imported"""
    return _invited(call, *drafting.hand_over_key(call.member, call.given["name"]))


@operation(Scope.MANAGE, access.coordinates, gives=OwnStudy)
def join_pilot(call: Call) -> object:
    """Rate too, in a declared pilot. Your reviews are marked as unblinded"""
    unblinded_reviewer.join_pilot(call.member)
    return own_study(call.member)
