"""Listing a study's `[encounter]`, which is the same for every system and every clinician."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from annotate.errors import Refusal
from cases.models import CaseChart, Member, Study
from cases.studies.changes import record
from reviews.collecting.clinic import rules_of
from reviews.collecting.settings import MENDABLE, CallSettings, EncounterSettings
from reviews.models.collecting import Collection, EncounterRules, SettledOrder
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol
from reviews.staffing.collections import calls_of, unfinished, with_a_reply


def charts_of(study: Study) -> QuerySet[CaseChart]:
    return CaseChart.objects.filter(case__study=study)


def list_rules(study: Study, actor: Member | None, given: EncounterSettings) -> None:
    """The caller holds the study's lock."""
    for role, model in given.models.items():
        if model.endpoint not in settings.ENDPOINTS:
            known = ", ".join(settings.ENDPOINTS)
            raise Refusal(f"encounter.{role}: the endpoint must be one of {known}.")
    rules = rules_of(study)
    if rules.pk and (before := EncounterSettings.stored(rules.settings)) != given:
        _check_change(study, rules, before, given)
    elif rules.pk:
        return
    rules.settings = given.model_dump(mode="json")
    rules.save()
    record(study, actor, "encounter.listed")


def _check_change(
    study: Study, rules: EncounterRules, before: EncounterSettings, given: EncounterSettings
) -> None:
    """A model that has not replied can be mended, since a wrong name shows only at its call."""
    under_way = unfinished(study).exclude(kind=Kind.JUDGES)
    if under_way.exclude(state=Collection.State.PAUSED).exists():
        raise Refusal("Encounters are under way. Pause them first.")
    if not (under_way.exists() or is_in_use(rules)):
        SettledOrder.objects.filter(case__study=study).delete()
        rules.replied = []
        return
    unheard: dict[str, Any] = {r: MENDABLE for r in given.models if r not in rules.replied}
    if given.model_dump(exclude=unheard) != before.model_dump(exclude=unheard):
        raise Refusal(
            "Every system must meet the same patient, tests and limits, so [encounter] is frozen. "
            "Only a model that has not replied yet can be mended."
        )


def is_in_use(rules: EncounterRules) -> bool:
    worked_up = with_a_reply(calls_of(rules.study)).filter(case__chart__isnull=False)
    return rules.is_inherited or worked_up.exists()


def rules_for(study: Study, kind: Kind) -> EncounterRules | None:
    """As a new collection would have them, with today's prices if none are frozen yet."""
    rules, charts = rules_of(study), charts_of(study)
    if kind == Kind.JUDGES or not (rules.pk or charts.exists()):
        return None
    if not is_in_use(rules):
        prices = Protocol.stored(study.protocol).analysis.prices
        rules.prices = prices and prices.model_dump(mode="json")
    return rules


def freeze(rules: EncounterRules) -> list[CallSettings]:
    """At a collection's start. Returns the models that it will ask beside the systems."""
    given, charts = EncounterSettings.stored(rules.settings), charts_of(rules.study)
    if not charts.exists():
        raise Refusal("[encounter] is listed, but no case holds a story or results to find out.")
    if not given.patient and charts.exclude(content__story="").exists():
        raise Refusal(
            "These cases hold a patient’s story, so list the model that plays the patient, "
            "under [encounter.patient]."
        )
    if given.budget is not None and not (rules.prices and rules.prices["tests"]):
        raise Refusal("A budget for tests needs their prices, so add the study’s price list first.")
    rules.save()
    return [*given.models.values()]


def in_words(rules: EncounterRules) -> str:
    """For the snapshot of each system, to which the registration commits."""
    given = EncounterSettings.stored(rules.settings)
    said = [f"An encounter of at most {given.max_turns} turns."]
    if given.budget is not None:
        said.append(f"Tests could cost {given.budget:,.2f} {rules.prices['currency']}.")
    if given.patient:
        said.append(f"{given.patient.model} played the patient.")
    if laboratory := given.laboratory:
        knowing = ", knowing the reference" * laboratory.with_reference
        invents = f", and invented the results that it lacked{knowing}" * given.invent_results
        said.append(f"{laboratory.model} matched orders to the record{invents}.")
    return " ".join(said)
