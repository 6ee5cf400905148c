"""What the key holder sees. Refusals and costs are totals, which tie no answer to a system."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count

from annotate.wording import counted
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.collecting.calls import resting
from reviews.collecting.clinic import rules_of
from reviews.collecting.encounter_rules import charts_of, is_in_use, rules_for
from reviews.collecting.listing import has_replied
from reviews.collecting.owed import hidden_cases, hosts_of
from reviews.collecting.requests import settings_of
from reviews.collecting.settings import CallSettings, EncounterSettings
from reviews.collecting.writers import cases_to_write
from reviews.models.collecting import Call, Collection, Respondent
from reviews.models.respondent_kinds import Kind


@dataclass(frozen=True)
class Listed:
    pk: int
    name: str
    settings: CallSettings
    may_go: bool


@dataclass(frozen=True)
class CollectionProgress:
    state: str
    paused_because: str
    done: int
    total: int
    unit: str  # "call", or "encounter" where each takes many
    outcomes: str
    unreadable: int
    spent: float
    cap: float | None
    faults: list[str]
    resting_until: datetime | None
    writers: list[tuple[Member, int]]  # each with their number of answers

    @property
    def is_under_way(self) -> bool:
        return self.state in ("running", "paused", "sealing")


def listed(actor: Member, kind: Kind) -> list[Listed]:
    access.require(actor, access.holds_key, actor.study)
    found = Respondent.objects.filter(study=actor.study, kind=kind)
    if found:
        record(actor.study, actor, "key.systems_listed")
    return [Listed(each.pk, each.name, settings_of(each), not has_replied(each)) for each in found]


@dataclass(frozen=True)
class ListedEncounter:
    settings: EncounterSettings
    hosts: list[str]
    has_price: bool
    hidden_cases: int
    prices: dict[str, Any] | None  # of tests, as the encounters have them
    has_story: bool
    may_be_priced: bool  # There are tests, and no reply has frozen their prices.


def encounter_of(actor: Member) -> ListedEncounter | None:
    """None unless the study's cases are worked up."""
    access.require(actor, access.holds_key, actor.study)
    if not (rules := rules_for(actor.study, Kind.MODELS)):
        return None
    given = EncounterSettings.stored(rules.settings)
    has_price = any(model.cost_of(1, 1) for model in given.models.values())
    hidden = len(hidden_cases(actor.study))
    charts = charts_of(actor.study)
    return ListedEncounter(
        given,
        hosts_of(given.models.values()),
        has_price,
        hidden,
        rules.prices,
        has_story=charts.exclude(content__story="").exists(),
        may_be_priced=charts.exclude(content__tests=[]).exists() and not is_in_use(rules),
    )


def to_mend(actor: Member, kind: Kind, respondent_id: str) -> dict[str, Any]:
    """Its name and settings."""
    for each in listed(actor, kind) if respondent_id else ():
        if str(each.pk) == respondent_id:
            return {"name": each.name, **dict(each.settings)}
    return {}


def progress_of(study: Study, actor: Member | None, kind: Kind) -> CollectionProgress | None:
    """Of the latest collection of this kind."""
    access.require(actor, access.holds_key, study)
    if (collection := Collection.objects.filter(study=study, kind=kind).last()) is None:
        return None
    counts = dict(collection.calls.values_list("outcome").annotate(Count("pk")))
    if kind == Kind.PEOPLE:
        counts = {}  # Their calls are only the work-ups that have begun.
    total = sum(counts.values())
    written = Counter(
        collection.scripts.exclude(submitted_at=None).values_list("writer", flat=True)
    )
    troubled = collection.calls.exclude(fault="").order_by("respondent", "outcome", "fault")
    faults = troubled.values_list("respondent__name", "outcome", "fault").annotate(Count("pk"))
    asked = Respondent.objects.filter(study=study, kind=kind).exclude(kind=Kind.PEOPLE)
    endpoints = {settings_of(respondent).endpoint for respondent in asked}
    return CollectionProgress(
        state=collection.state,
        paused_because=collection.paused_because,
        done=written.total() or total - counts.get("", 0),
        total=total or len(cases_to_write(study)),
        unit="encounter" if kind == Kind.MODELS and rules_of(study).pk else "call",
        outcomes=", ".join(f"{counts[o]:,} {o.label.lower()}" for o in Call.Outcome if o in counts),
        unreadable=collection.unreadable,
        spent=max(collection.spent, 0),
        cap=collection.cap,
        faults=[
            f"{name}, {count:,} {outcome or 'not yet in'}: {fault}"
            for name, outcome, fault, count in faults
        ]
        + _skipped(collection),
        resting_until=max(
            (at for name, at in resting().items() if name in endpoints), default=None
        ),
        writers=[
            (each, written[each.pk]) for each in study.members.filter(pk__in=collection.writers)
        ],
    )


def _skipped(collection: Collection) -> list[str]:
    """If nobody else takes these, the collection never ends by itself."""
    taken = collection.scripts.filter(given_up=False).values("case")
    left = collection.scripts.exclude(case__in=taken).values("case").distinct().count()
    if not left or collection.state not in (Collection.State.RUNNING, Collection.State.PAUSED):
        return []
    return [
        f"Passed on, and not taken by another writer yet: {counted(left, 'case')}. "
        "If no writer can, add one, or pause and finish."
    ]
