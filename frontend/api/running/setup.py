from typing import Any, get_args

from rest_framework import serializers as s

from annotate.accounts.models import Scope
from cases import access, key
from cases.protocol import KINDS, SystemFacts, validate
from cases.tables.limits import SYSTEMS
from frontend.api.jobs import planning_job
from frontend.api.operations import Call, operation, require_scope
from frontend.api.shapes import Given, Reply, texts, whole_number
from reviews.protocol.document import Protocol, read_protocol
from reviews.setup import checklist, drafting, system_facts
from reviews.setup.aims import sized
from reviews.setup.amendments import amend, protocol_text
from reviews.setup.launch import launch
from reviews.setup.outline import outline_of


class StudyProtocol(Reply):
    toml = s.CharField()
    settings = s.DictField(help_text="The same document, as JSON.")
    amendments = s.IntegerField(help_text="How many there have been.")


class ProtocolText(Given):
    toml = s.CharField(trim_whitespace=False)


class Amendment(ProtocolText):
    reason = s.CharField(max_length=1000, help_text="The report prints it.")
    number = whole_number(required=False, help_text="The one that you mean to make.")


class Settings(Given):
    def get_fields(self) -> dict[str, Any]:
        sections = [name for name in Protocol.model_fields if name != "format"]
        return {name: s.DictField(required=False, allow_null=name == "design") for name in sections}


class Step(Reply):
    name = s.ChoiceField(get_args(checklist.Name))
    state = s.ChoiceField(get_args(checklist.State))
    says = s.CharField()
    blocks = s.BooleanField()


class Outline(Reply):
    cases = s.IntegerField()
    items = s.IntegerField()
    first_reviews = s.IntegerField()
    repeats = s.IntegerField()
    reviewers = s.IntegerField()
    hours = s.FloatField()
    first_batch = s.IntegerField(help_text="Its cases.")


class AimForecast(Reply):
    expected_hours = s.FloatField()
    most_hours = s.FloatField()
    hours_in_full = s.FloatField(help_text="Of reviewing everything twice.")
    difference = s.FloatField(
        source="forecast.difference", help_text="The smallest that it can find; 0 if there is none."
    )
    max_cases = s.IntegerField(source="design.cases")
    lines = texts(help_text="The same, in words.")
    shortfall = s.CharField(help_text="Empty if the cases and the hours are enough for the aim.")


class Checklist(Reply):
    blocked = s.BooleanField()
    steps = Step(many=True)
    outline = Outline(help_text="Of the study without an aim.")
    forecast = AimForecast(allow_null=True, help_text="Of a draft with an aim and its answers.")


class System(Reply):
    name = s.CharField()
    guess_option = s.CharField(allow_null=True)
    affiliations = texts()
    baseline = s.BooleanField()
    kind = s.CharField(help_text="model, clinician, assisted, or empty.")
    cutoff = s.DateField(allow_null=True, help_text="Of its training data.")
    version = s.CharField()
    prompt = s.CharField()
    temperature = s.FloatField(allow_null=True)
    tools = s.CharField()
    date = s.DateField(allow_null=True, help_text="Of its answers.")


class SystemDescription(Given):
    name = s.CharField(max_length=200)
    guess_option = s.CharField(max_length=200, required=False)
    affiliations = texts(required=False, max_length=100)
    baseline = s.BooleanField(required=False)
    kind = s.ChoiceField(list(KINDS), required=False)
    cutoff = s.DateField(required=False)
    version = s.CharField(max_length=200, required=False, allow_blank=True)
    prompt = s.CharField(max_length=20_000, required=False, allow_blank=True)
    temperature = s.FloatField(min_value=0, required=False, allow_null=True)
    tools = s.CharField(max_length=1000, required=False, allow_blank=True)
    date = s.DateField(required=False, allow_null=True)


class Systems(Given):
    systems = s.ListField(child=SystemDescription(), max_length=SYSTEMS)


class Release(Given):
    deadline = s.DateField(allow_null=True, default=None)
    preview = s.BooleanField(default=False, help_text="Hold the plan until you release it.")


class Launch(Release):
    for_import = s.BooleanField(default=False, help_text="First reviews will come from a file.")


def _protocol(call: Call) -> dict[str, Any]:
    (study := call.study).refresh_from_db()
    amendments = study.amendments.count()
    return {"toml": protocol_text(study), "settings": study.protocol, "amendments": amendments}


@operation(Scope.READ, access.coordinates, gives=StudyProtocol)
def get_protocol(call: Call) -> object:
    """The protocol in force"""
    return _protocol(call)


@operation(Scope.MANAGE, access.coordinates, takes=ProtocolText, gives=StudyProtocol)
def replace_protocol(call: Call) -> object:
    """Replace a draft's protocol

    With a [systems] section, it needs the scope “key” too.
    """
    if read_protocol(call.given["toml"], "The protocol").systems:  # A refusal would name them.
        require_scope(call.token, Scope.KEY)
    drafting.replace_protocol(call.study, call.member, call.given["toml"])
    return _protocol(call)


@operation(Scope.MANAGE, access.coordinates, takes=Settings, gives=StudyProtocol)
def change_settings(call: Call) -> object:
    """Set some of a draft's settings, by section, and keep the rest

    Only `design` is replaced whole.
    """
    drafting.change_settings(call.study, call.member, call.given)
    return _protocol(call)


@operation(Scope.MANAGE, access.coordinates, takes=Amendment, gives=StudyProtocol)
def amend_protocol(call: Call) -> object:
    """Amend an open study's protocol"""
    given = call.given
    amend(call.study, call.member, given["toml"], given["reason"], number=given.get("number"))
    return _protocol(call)


@operation(Scope.READ, access.reads_reports, gives=Checklist)
def get_checklist(call: Call) -> object:
    """What is done in a draft, what blocks its launch, and how much work it would make"""
    steps = checklist.checklist_of(call.study)
    blocked = any(step.blocks for step in steps)
    return {
        "blocked": blocked,
        "steps": steps,
        "outline": outline_of(call.study),
        "forecast": None if call.study.launched_at else sized(call.study),
    }


@operation(Scope.KEY, access.holds_key, lists=System)
def list_systems(call: Call) -> object:
    """The systems' names and what is sealed with them, without their codes"""
    sealed = key.disclose_system_facts(call.member)
    return call.page([{"name": name, **dict(facts)} for name, facts in sealed.items()])


@operation(Scope.KEY, access.holds_key, takes=Systems)
def describe_systems(call: Call) -> None:
    """Describe the systems: a right guess, their makers, the baseline, and their snapshots

    In a draft, this replaces all that was said. In an open study, it can only give a snapshot
    (version, prompt, temperature, tools and date) to a system that has none.
    """
    by_name = {each.pop("name"): each for each in call.given["systems"]}
    facts = {name: validate(SystemFacts, each, "A system") for name, each in by_name.items()}
    system_facts.describe(call.study, call.member, facts)


@operation(Scope.MANAGE, access.coordinates, takes=Launch, may_wait=True)
def launch_study(call: Call) -> object:
    """Open the study, and have its first batch planned"""
    return planning_job(launch(call.study, actor=call.member, **call.given))
