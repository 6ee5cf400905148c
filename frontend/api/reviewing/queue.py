from dataclasses import replace
from typing import Any

from rest_framework import serializers as s

from annotate.accounts.models import Scope
from cases import access
from cases.models import Member
from cases.normalise.rendering import render
from cases.tables import limits
from frontend.api.jobs import ROOT
from frontend.api.operations import Call, operation
from frontend.api.reviewing.shown import Item, StudyCard
from frontend.api.shapes import Given, Reply, texts, whole_number
from reviews.panel import profiles
from reviews.protocol.document import Protocol
from reviews.protocol.language import study_text
from reviews.queue import steps
from reviews.queue.next_step import next_step
from reviews.queue.own_work import own_progress, past_reviews
from reviews.showing.blinded import blinded_notice
from reviews.showing.notices import mark_read, notice_for
from reviews.staffing.fatigue import Break

_STEPS: dict[type[steps.ToOpen], tuple[str, str]] = {
    steps.ToRead: ("notice", "notices"),
    steps.ToReview: ("review", "reviews"),
    steps.ToDecide: ("decision", "decisions"),
    steps.ToRule: ("ruling", "rulings"),
    steps.ToGuess: ("guess", "guesses"),
}


class Asking(Given):
    volunteer = s.BooleanField(default=False, help_text="Take items of those yet to join.")


class OwnProgress(Reply):
    done = s.IntegerField()
    left = s.IntegerField()
    guesses_left = s.IntegerField()
    deadline = s.DateField(allow_null=True)


class NextStep(Reply):
    step = s.ChoiceField(["consent", *(name for name, _ in _STEPS.values()), "break", "wait"])
    url = s.CharField(allow_null=True, help_text="GET it, then POST your reply to it.")
    why = s.ChoiceField([why.value for why in steps.Idle], allow_null=True)
    until = s.DateTimeField(allow_null=True, help_text="When to come back, if that is known.")
    may_volunteer = s.BooleanField()
    progress = OwnProgress()


class ConsentText(Reply):
    html = s.CharField()
    digest = s.CharField()
    given = s.BooleanField()


class Consent(Given):
    digest = s.CharField(max_length=64, help_text="Of the text that you read.")


def _terms(most: int) -> s.ListField:
    return s.ListField(child=s.CharField(max_length=200), max_length=most, required=False)


class Profile(Reply):
    profession = s.CharField()
    specialties = texts()
    years_in_practice = s.IntegerField(allow_null=True)
    country = s.CharField()
    languages = texts()
    time_zone = s.CharField()
    conflicts = texts()


class Background(Given):
    profession = s.CharField(max_length=200, allow_blank=True, required=False)
    specialties = _terms(50)
    years_in_practice = whole_number(0, limits.YEARS, allow_null=True, required=False)
    country = s.CharField(max_length=200, allow_blank=True, required=False)
    languages = _terms(50)
    time_zone = s.CharField(max_length=64, allow_blank=True, required=False)
    new_conflicts = _terms(profiles.MAX_CONFLICTS)


class Notice(Reply):
    study = StudyCard()
    title = s.CharField()
    lines = texts()
    html = s.CharField()
    practice = Item(allow_null=True, help_text="The exercise that it comments on.")


class PastReview(Reply):
    token = s.CharField()
    number = s.IntegerField()
    at = s.DateTimeField()
    case = s.CharField(help_text="Its first words.")
    asked = texts(help_text="What has become of your objections.")


def _described(step: steps.Step, reviewer: Member) -> dict[str, Any]:
    if isinstance(step, steps.ToOpen):
        name, folder = _STEPS[type(step)]
        return {"step": name, "url": f"{ROOT}/{folder}/{step.token}"}
    if isinstance(step, steps.ToConsent):
        return {"step": "consent", "url": f"{ROOT}/studies/{reviewer.study.slug}/consent"}
    if isinstance(step, Break):
        return {"step": "break", "until": step.rounded_up}
    return {"step": "wait", **vars(step)}


@operation(Scope.REVIEW, access.reviews, takes=Asking, gives=NextStep)
def take_next_step(call: Call) -> object:
    """Open your next piece of work, or learn why there is none

    Asking again gives the same step until it is done.
    """
    step = _described(next_step(call.member, volunteering=call.given["volunteer"]), call.member)
    return {"may_volunteer": False, "progress": own_progress(call.member)} | step


@operation(Scope.REVIEW, access.reviews, gives=ConsentText)
def get_consent(call: Call) -> object:
    """The text that you are asked to agree to"""
    protocol = Protocol.stored(call.study.protocol)
    return {
        "html": render(study_text(protocol, protocol.panel.consent)),
        "digest": profiles.consent_digest(protocol),
        "given": profiles.has_consented(profiles.profile_of(call.member), protocol),
    }


@operation(Scope.REVIEW, access.reviews, takes=Consent)
def give_consent(call: Call) -> None:
    """Agree to take part. Declare your conflicts in your profile first"""
    profiles.give_consent(call.member, call.given["digest"])


@operation(Scope.REVIEW, access.reviews, gives=Profile)
def get_profile(call: Call) -> object:
    """Your background and conflicts"""
    return profiles.profile_of(call.member)


@operation(Scope.REVIEW, access.reviews, takes=Background, gives=Profile)
def change_profile(call: Call) -> object:
    """Change your background, or add conflicts, which cannot be taken back"""
    conflicts, me = call.given.pop("new_conflicts", ()), call.member
    background = replace(profiles.Background.of(profiles.profile_of(me)), **call.given)
    profiles.set_background(me, me, background, conflicts)
    return profiles.profile_of(me)


@operation(Scope.REVIEW, access.reviews, lists=PastReview)
def list_own_reviews(call: Call) -> object:
    """What you have reviewed, newest first and without the ratings"""
    return call.page(past_reviews(call.member))


@operation(Scope.REVIEW, gives=Notice)
def get_notice(call: Call, token: str) -> object:
    """Instructions, feedback on training, or the outcome of an objection"""
    return blinded_notice(notice_for(call.user, token))


@operation(Scope.REVIEW)
def read_notice(call: Call, token: str) -> None:
    """Say that you have read it"""
    mark_read(notice_for(call.user, token))
