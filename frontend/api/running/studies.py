from typing import Any

from rest_framework import serializers as s

from adjudication.lifecycle import retiring
from adjudication.looks.pilots import copy_with_pilot
from adjudication.rounds.beginning import begin_round
from annotate.accounts.models import Scope
from cases import access
from cases.membership.members import Role, roles_of
from cases.models import Member, Study
from frontend.api.operations import Call, operation
from frontend.api.running.evidence_map import NewPlacing
from frontend.api.shapes import Given, Paging, Reply, optional_text, whole_number
from reviews.protocol.design import AIMS
from reviews.protocol.document import load_protocol, template_names
from reviews.setup import drafting
from reviews.setup.aims import with_design
from reviews.setup.purposes import with_placing
from reviews.setup.simulator_check import USUAL_TURNS, begin_check
from reviews.setup.templates import template_cards
from reviews.showing.blinded import study_card


class Template(Reply):
    name = s.CharField()
    title = s.CharField()
    summary = s.CharField()


class OwnStudy(Reply):
    slug = s.CharField()
    title = s.CharField()
    simulated = s.BooleanField()
    state = s.ChoiceField(Study.State.values)
    archived = s.BooleanField()
    roles = s.ListField(child=s.ChoiceField([role.value for role in Role]), help_text="Yours.")


class StudyFilters(Paging):
    state = s.ChoiceField(Study.State.values, required=False)
    archived = s.BooleanField(default=False)


class Title(Given):
    title = optional_text(help_text="Reviewers see it, so name no system.")


class NewStudy(Title, NewPlacing):
    template = s.ChoiceField(template_names())
    aim = s.ChoiceField(list(AIMS), required=False, help_text="With one, it stops when it knows.")
    max_cases = whole_number(2, required=False)
    margin = s.FloatField(required=False, help_text="For non-inferior, as in the protocol.")


class SampledTurns(Given):
    turns = s.IntegerField(min_value=1, default=USUAL_TURNS)


class NextRound(Title):
    baseline = s.CharField(max_length=200, help_text="The system that the new version replaces.")
    margin = s.FloatField(required=False, help_text="As in the protocol. By default, as proposed.")
    max_seconds = s.FloatField(required=False, help_text="For 95% of the new answers.")
    max_cost = s.FloatField(required=False, help_text="Of a new answer, on average.")
    pinned = s.ListField(child=s.CharField(), default=list, help_text="Cases, by their ids.")


class Deletion(Given):
    confirmation = s.CharField(max_length=200, help_text="The study's slug.")


def own_study(member: Member) -> dict[str, Any]:
    study = member.study
    standing = {"state": study.state, "archived": bool(study.archived_at)}
    return vars(study_card(study)) | standing | {"roles": roles_of(member)}


def as_changed(call: Call) -> dict[str, Any]:
    call.study.refresh_from_db()
    return own_study(call.member)


@operation(Scope.READ, lists=Template)
def list_templates(call: Call) -> object:
    """The templates that a study can begin from"""
    return call.page(template_cards())


@operation(None, takes=StudyFilters, lists=OwnStudy)
def list_studies(call: Call) -> object:
    """Your studies"""
    own = access.memberships(call.user).order_by("study")
    own = own.filter(study__archived_at__isnull=not call.given["archived"])
    if "state" in call.given:
        own = own.filter(study__state=call.given["state"])
    return call.page(own, own_study)


@operation(Scope.MANAGE, takes=NewStudy, gives=OwnStudy, status=201)
def create_study(call: Call) -> object:
    """Begin a draft, as its coordinator and key holder"""
    placing = call.given.pop("purpose", None), call.given.pop("rung", None)
    protocol = with_placing(load_protocol(call.given["template"]).protocol, *placing)
    if design := {n: value for n, value in call.given.items() if n not in ("title", "template")}:
        protocol = with_design(protocol, design)
    return own_study(drafting.new_study(call.user, protocol, call.given["title"]))


@operation(None, access.belongs, gives=OwnStudy)
def get_study(call: Call) -> object:
    """One of your studies"""
    return own_study(call.member)


@operation(Scope.MANAGE, access.coordinates, takes=Title, gives=OwnStudy, status=201)
def copy_study(call: Call) -> object:
    """Begin a draft with this study's protocol and panel"""
    return own_study(copy_with_pilot(call.study, call.member, call.given["title"]))


@operation(Scope.MANAGE, access.runs, takes=NextRound, gives=OwnStudy, status=201)
def begin_next_round(call: Call) -> object:
    """Begin a draft that tests a new version against one system of this unblinded study"""
    terms = dict(call.given)
    rest = {name: terms.pop(name) for name in ("baseline", "pinned", "title")}
    draft = begin_round(call.study, call.member, terms=terms, **rest)
    return own_study(access.member_of(call.user, draft.slug, access.runs))


@operation(Scope.KEY, access.holds_key, takes=SampledTurns, gives=OwnStudy, status=201)
def check_simulator(call: Call) -> object:
    """Begin a draft in which clinicians rate a sample of this study's simulated turns"""
    return own_study(begin_check(call.study, call.member, call.given["turns"]))


@operation(Scope.MANAGE, access.coordinates, gives=OwnStudy)
def archive_study(call: Call) -> object:
    """Put away a study that is not open"""
    retiring.archive_study(call.study, call.member)
    return as_changed(call)


@operation(Scope.MANAGE, access.coordinates, gives=OwnStudy)
def restore_study(call: Call) -> object:
    """Bring back an archived study"""
    retiring.archive_study(call.study, call.member, archived=False)
    return as_changed(call)


@operation(Scope.MANAGE, access.coordinates, takes=Deletion)
def delete_study(call: Call) -> None:
    """Delete a draft or an archived study, for good"""
    retiring.delete_study(call.study, call.member, call.given["confirmation"])
