"""The calls that a new collection would make, and an estimate of their cost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from annotate.audit.chain import canonical, sha256
from cases import access, key
from cases.importing import runs
from cases.importing.splits import HIDDEN
from cases.models import Answer, Member, Study
from reviews.collecting.clinic import Clinic
from reviews.collecting.encounter_rules import rules_for
from reviews.collecting.requests import costs_of, request_for, settings_of
from reviews.collecting.settings import CallSettings, ModelSettings
from reviews.encounters.consultation import Consultation, Need
from reviews.encounters.record.searching import MOST_FOUND
from reviews.encounters.turns import Encounter
from reviews.models import Item, Plan
from reviews.models.collecting import Call, Collection, EncounterRules, Respondent
from reviews.models.respondent_kinds import Kind
from reviews.protocol.document import Protocol
from reviews.staffing.collections import calls_of

_SAMPLED = 50  # calls of each respondent, whose cost stands for the rest
_TOKENS_A_TURN, _TOKENS_A_RESOURCE = 100, 200
_NEEDS: dict[str, Need] = {"patient": "patient", "laboratory": "match"}


class Owed(NamedTuple):
    respondent_id: int
    case_id: int
    run: int = 1
    text_1_id: int | None = None
    text_2_id: int | None = None


@dataclass(frozen=True)
class CostEstimate:
    calls: int
    unit: str  # "call", or "encounter" where each takes many
    hidden_cases: int
    hidden_calls: int  # of `calls`; they are made only with a consent of their own
    likely: float
    most: float
    hosts: list[str]
    terms: str  # Consent is to these very calls.


def estimate(study: Study, actor: Member | None, kind: Kind) -> CostEstimate:
    access.require(actor, access.holds_key, study)
    calls, hidden = calls_owed(study, kind), hidden_cases(study)
    rules = rules_for(study, kind)
    clinic = Clinic(study, rules) if rules else None
    likely = most = 0.0
    others = [*clinic.settings.models.values()] if clinic and calls else []
    asked = list(others)
    for respondent in Respondent.objects.filter(study=study, kind=kind):
        if not (own := [call for call in calls if call.respondent_id == respondent.pk]):
            continue
        asked.append(given := settings_of(respondent))
        is_priced = any(each.cost_of(1, 1) for each in (given, *others))
        sample = own[:: -(-len(own) // _SAMPLED)] if is_priced else []
        for owed in sample:
            costs = _costs(Call(**owed._asdict()), given, clinic)
            likely += costs[0] * len(own) / len(sample)
            most += costs[1] * len(own) / len(sample)
    of_hidden = [call.case_id for call in calls if call.case_id in hidden]
    counts = len(calls), "encounter" if rules else "call", len(set(of_hidden)), len(of_hidden)
    terms = terms_of(calls, hidden, rules)
    return CostEstimate(*counts, likely, most, hosts_of(asked), terms)


def hosts_of(asked: Iterable[CallSettings]) -> list[str]:
    names = {given.endpoint for given in asked}
    return sorted({urlsplit(settings.ENDPOINTS.get(name, "")).netloc or name for name in names})


def _costs(call: Call, given: CallSettings, clinic: Clinic | None) -> tuple[float, float]:
    """An encounter likely takes half its turns, with short replies; at most all, with full ones."""
    if not (clinic and (consultation := clinic.consultation(call.case_id))):
        return costs_of(request_for(call), given)
    turns, others = clinic.settings.max_turns, clinic.settings.models
    needs: list[Need] = ["doctor", *(_NEEDS[role] for role in others)]
    needs += ["invent"] * clinic.settings.invent_results
    steps = [clinic.step(call, consultation, Encounter(), need) for need in needs]
    longest = given.token_limit + max((m.token_limit for m in others.values()), default=0)
    likely = most = 0.0
    for step in steps:
        usual, dearest = costs_of(step.request, step.settings)
        # Each request holds the turns before it, which are half of all on average.
        times = turns / 2 + 1 if step.need == "doctor" else turns / 4
        likely += times * (usual + step.settings.cost_of(_TOKENS_A_TURN * turns / 4, 0))
        earlier = longest * turns / 2 + _most_found(consultation) * (step.need == "doctor")
        most += (turns + 1) * (dearest + step.settings.cost_of(earlier, 0))
    return likely, most


def _most_found(consultation: Consultation) -> int:
    """Tokens of results, which every later request repeats. A token has at least one byte."""
    results = replace(consultation.chart, story="").text
    searched = min(len(consultation.chart.record), MOST_FOUND * consultation.terms.max_turns)
    return len(results.encode()) + searched * _TOKENS_A_RESOURCE


def terms_of(calls: list[Owed], hidden: set[int], rules: EncounterRules | None) -> str:
    return sha256(canonical([calls, sorted(hidden), rules and rules.settings]))


def hidden_cases(study: Study) -> set[int]:
    return set(study.cases.filter(split=HIDDEN).values_list("pk", flat=True))


def calls_owed(study: Study, kind: Kind) -> list[Owed]:
    """Case by case, so that a collection that stops early leaves whole cases."""
    respondents = list(Respondent.objects.filter(study=study, kind=kind))
    if not respondents:
        return []
    return list((_verdicts if kind == Kind.JUDGES else _answers)(study, respondents))


def _answers(study: Study, systems: list[Respondent]) -> Iterator[Owed]:
    known = key.answer_ids(study)
    counts = {system: ModelSettings.stored(system.settings).runs for system in systems}
    for case, label in study.cases.order_by("number").values_list("pk", "label"):
        for system in () if runs.is_variant(label) else systems:
            for run in range(1, counts[system] + 1):
                if (runs.label_for(label, run), system.name) not in known:
                    yield Owed(system.pk, case, run)


def _verdicts(study: Study, judges: list[Respondent]) -> Iterator[Owed]:
    """Every single answer, or each pair that the experts get, in both orders."""
    made = calls_of(study).filter(collection__state=Collection.State.FINISHED)
    made = made.exclude(outcome__in=["", Call.Outcome.FAILED])
    known = set(made.values_list("respondent", "text_1__answer", "text_2__answer"))
    ready = Answer.objects.filter(case__study=study, state=Answer.State.READY)
    texts = dict(ready.values_list("pk", "released"))
    shown: list[tuple[int, int, int | None]]
    if Protocol.stored(study.protocol).pairwise:
        items = Item.objects.filter(plan__batch__study=study, plan__state=Plan.State.RELEASED)
        pairs = items.filter(voided="").order_by("case__number", "pk")
        shown = [
            (case, *order)
            for case, one, two in pairs.values_list("case", "answer_1", "answer_2")
            for order in ((one, two), (two, one))
            if one in texts and two in texts
        ]
    else:
        singles = ready.order_by("case__number", "pk").values_list("case", "pk")
        shown = [(case, answer, None) for case, answer in singles]
    for case, one, two in dict.fromkeys(shown):
        for judge in judges:
            if (judge.pk, one, two) not in known:
                yield Owed(judge.pk, case, 1, texts[one], texts[two] if two else None)
