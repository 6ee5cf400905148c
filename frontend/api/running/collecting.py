"""Listing who is asked, and steering a collection."""

from typing import Any

from rest_framework import serializers as s

from annotate.accounts.models import Scope
from cases import access
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Reply, optional_text, texts, whole_number
from reviews.collecting import steering, watching, writers
from reviews.collecting.listing import list_from_toml, unlist
from reviews.collecting.owed import estimate
from reviews.models.respondent_kinds import Kind

_ACTIONS = {"pause": steering.pause, "finish": steering.finish, "discard": steering.discard}


def _cap() -> s.FloatField:
    return s.FloatField(default=None, allow_null=True, help_text="The most to spend, in all.")


class Respondent(Reply):
    id = s.IntegerField(source="pk")
    name = s.CharField()
    settings = s.DictField(source="settings.model_dump")
    may_go = s.BooleanField(help_text="It has not replied, so it can be changed or removed.")


class Listing(Reply):
    systems = Respondent(many=True)
    judges = Respondent(many=True)
    encounter = s.DictField(allow_null=True, help_text="If the cases are worked up.")


class ListingFile(Given):
    toml = s.CharField(help_text="As for `annotate collect --list`.")


class Asked(Given):
    kind = s.ChoiceField(Kind.values, default=Kind.MODELS.value, help_text="Who is asked.")


class Start(Given):
    kind = s.ChoiceField([Kind.MODELS.value, Kind.JUDGES.value], default=Kind.MODELS.value)
    agreed_to = s.CharField(help_text="The estimate's terms. It lets the cases go to its hosts.")
    with_hidden = s.BooleanField(default=False, help_text="The hidden cases may be sent too.")
    cap = _cap()


class CollectionSteering(Asked):
    action = s.ChoiceField(["resume", *_ACTIONS])
    cap = _cap()


class Writers(Given):
    reviewers = s.ListField(child=whole_number(), help_text="Who writes, by their ids.")


class Writing(Writers):
    name = s.CharField(max_length=200, help_text="Of their answers, as a system.")
    instructions = optional_text(20_000)
    resources = texts(default=list, help_text="That they may use.")
    assisted = s.BooleanField(default=False, help_text="A model is among the resources.")
    guess_option = s.CharField(max_length=200, default=None, allow_null=True)
    may_leave = s.BooleanField(default=False, help_text="Work-ups may send case text to models.")
    with_hidden = s.BooleanField(default=False)
    cap = _cap()


class CostEstimate(Reply):
    calls = s.IntegerField()
    unit = s.CharField(help_text="`call`, or `encounter`, which takes many.")
    hidden_cases = s.IntegerField()
    likely = s.FloatField()
    most = s.FloatField()
    hosts = texts()
    terms = s.CharField()


class CollectionProgress(Reply):
    state = s.CharField()
    paused_because = s.CharField()
    done = s.IntegerField()
    total = s.IntegerField()
    outcomes = s.CharField()
    unreadable = s.IntegerField()
    spent = s.FloatField()
    cap = s.FloatField(allow_null=True)
    faults = texts()


class Collection(Reply):
    progress = CollectionProgress(allow_null=True, help_text="Of the latest one.")
    estimate = CostEstimate(allow_null=True, help_text="Of the next, if none is under way.")


def _listing(call: Call) -> dict[str, Any]:
    encounter = watching.encounter_of(call.member)
    return {
        "systems": watching.listed(call.member, Kind.MODELS),
        "judges": watching.listed(call.member, Kind.JUDGES),
        "encounter": encounter and encounter.settings.model_dump(),
    }


def _collection(call: Call, kind: Kind) -> dict[str, Any]:
    progress = watching.progress_of(call.study, call.member, kind)
    is_idle = kind != Kind.PEOPLE and not (progress and progress.is_under_way)
    found = estimate(call.study, call.member, kind) if is_idle else None
    return {"progress": progress, "estimate": found}


@operation(Scope.KEY, access.holds_key, gives=Listing)
def get_respondents(call: Call) -> object:
    """The models and judges that the study asks, and the terms of its encounters"""
    return _listing(call)


@operation(Scope.KEY, access.holds_key, takes=ListingFile, gives=Listing)
def list_respondents(call: Call) -> object:
    """List more, or mend those that have not replied. Nothing is sent yet"""
    list_from_toml(call.study, call.member, call.given["toml"], "The list")
    return _listing(call)


@operation(Scope.KEY, access.holds_key)
def remove_respondent(call: Call, respondent_id: int) -> None:
    """Remove one that has not replied"""
    unlist(call.member, respondent_id)


@operation(Scope.KEY, access.holds_key, takes=Asked, gives=Collection)
def get_collection(call: Call) -> object:
    """How far the latest collection has come, and what the next would cost"""
    return _collection(call, Kind(call.given["kind"]))


@operation(Scope.KEY, access.holds_key, takes=Start, gives=Collection, status=201)
def start_collection(call: Call) -> object:
    """Send the cases to the models, or the blinded answers to the judges"""
    kind = Kind(call.given.pop("kind"))
    steering.start(call.study, call.member, kind, **call.given)
    return _collection(call, kind)


@operation(Scope.KEY, access.holds_key, takes=CollectionSteering, gives=Collection)
def steer_collection(call: Call) -> object:
    """Pause it, resume it with a new cap, finish with what has come, or discard it unread"""
    kind, action = Kind(call.given["kind"]), call.given["action"]
    if action == "resume":
        steering.resume(call.study, call.member, kind, call.given["cap"])
    else:
        _ACTIONS[action](call.study, call.member, kind)
    return _collection(call, kind)


@operation(Scope.KEY, access.holds_key, takes=Writing, gives=Collection, status=201)
def ask_clinicians(call: Call) -> object:
    """Have some of a draft's panel answer its cases, or work them up, in the browser"""
    given = call.given
    terms = {name: given.pop(name) for name in ("may_leave", "with_hidden", "cap")}
    writers.ask_clinicians(call.member, given.pop("reviewers"), given, **terms)
    return _collection(call, Kind.PEOPLE)


@operation(Scope.KEY, access.holds_key, takes=Writers, gives=Collection)
def change_writers(call: Call) -> object:
    """Choose who goes on writing"""
    writers.change_writers(call.member, call.given["reviewers"])
    return _collection(call, Kind.PEOPLE)
