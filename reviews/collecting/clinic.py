"""A study's encounters: whom to ask next in each, and what their reply does to it."""

import re
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

from annotate.jobs.leases import as_holder
from cases.material.chart import Chart
from cases.models import CaseChart, Study
from cases.normalise.reasoning import split_reasoning
from cases.tables.table import tidy_name
from reviews.collecting.endpoint import Request
from reviews.collecting.model_turns import take_turns
from reviews.collecting.replies import Fault, Reply
from reviews.collecting.requests import opening_of, request_to, settings_of
from reviews.collecting.settings import CallSettings, EncounterSettings
from reviews.encounters import orders, prompts
from reviews.encounters.consultation import Consultation, Need, Terms
from reviews.encounters.orders import Result, key_of
from reviews.encounters.turns import Encounter
from reviews.models.collecting import Call, EncounterRules, SettledOrder
from reviews.models.respondent_kinds import Kind

Next = Call.Next
_ASKED_NEXT = {"patient": Next.PATIENT, "match": Next.LABORATORY, "invent": Next.LABORATORY}
_NUMBER = re.compile(r"-?\d{1,6}")


@dataclass(frozen=True)
class Step:
    """One request in an encounter, with all that it was made from."""

    request: Request
    settings: CallSettings
    need: Need
    consultation: Consultation
    encounter: Encounter


def rules_of(study: Study) -> EncounterRules:
    """The defaults, unsaved, if none are listed."""
    return EncounterRules.objects.filter(study=study).first() or EncounterRules(study=study)


class Clinic:
    def __init__(self, study: Study, rules: EncounterRules | None = None) -> None:
        self._rules = rules = rules or rules_of(study)
        self.settings = given = EncounterSettings.stored(rules.settings)
        prices = rules.prices or {"tests": {}, "currency": ""}
        self._terms = Terms(
            given.max_turns,
            given.budget,
            prices["tests"],
            prices["currency"],
            has_laboratory=bool(given.laboratory),
            invents=given.invent_results,
        )
        self._unsettled = lru_cache(maxsize=64)(self._read)

    def _read(self, case_id: int) -> Consultation | None:
        if not (chart := CaseChart.objects.filter(case=case_id).select_related("case").first()):
            return None
        case = chart.case
        return Consultation(case.question, case.reference, Chart.stored(chart.content), self._terms)

    def consultation(self, case_id: int) -> Consultation | None:
        """None if the case holds nothing back, and so is simply answered."""
        if not ((found := self._unsettled(case_id)) and self._terms.has_laboratory):
            return found
        rows = SettledOrder.objects.filter(case=case_id).order_by("pk").values_list("key", "result")
        return replace(found, settled={key: Result(**result) for key, result in rows})

    def next_step(self, call: Call, consultation: Consultation) -> Step | None:
        """None if it is now another's turn than the row said, since an order has been settled."""
        encounter = Encounter.stored(call.encounter)
        need = consultation.advance(encounter)
        if _next(call, need) != call.next:
            with as_holder():
                self.store(call, consultation, encounter)
            return None
        return self.step(call, consultation, encounter, need)

    def step(
        self, call: Call, consultation: Consultation, encounter: Encounter, need: Need
    ) -> Step:
        patient, laboratory = self.settings.patient, self.settings.laboratory
        order = encounter.awaited.text if encounter.awaited else ""
        given: CallSettings
        extra: dict[str, Any] = {}
        if need == "patient" and patient:
            given = patient
            messages = prompts.patient_messages(consultation, encounter, patient.prompt)
        elif need == "match" and laboratory:
            given, extra = laboratory, {"schema": prompts.MATCH_SCHEMA}
            messages = prompts.match_messages(consultation, order)
        elif need == "invent" and laboratory:
            given, knows = laboratory, laboratory.with_reference
            messages = prompts.invention_messages(
                consultation, order, laboratory.prompt, with_reference=knows
            )
        else:
            given = settings_of(call.respondent)
            opening = opening_of(call.case, given.prompt, prompts.briefing(consultation))
            messages = [*opening, *prompts.doctor_messages(encounter, self._terms)]
            extra = {"tools": prompts.tools_for(consultation, encounter)}
        return Step(request_to(given, messages, **extra), given, need, consultation, encounter)

    def hear(self, call: Call, step: Step, reply: Reply) -> Fault | None:
        """In the transaction that settles its cost. A fault leaves the encounter as it was."""
        encounter, said = step.encounter, split_reasoning(reply.text).final.strip()
        if step.need == "doctor":
            take_turns(step.consultation, encounter, reply)
        elif reply.outcome != Call.Outcome.ANSWERED or not said:
            return Fault("gave a reply that was refused, empty or cut off", "retry")
        elif step.need == "patient":
            step.consultation.hear_patient(encounter, said)
        elif step.need == "invent":
            self._invent(call, step, said)
        elif fault := self._match(call, step, said):
            return fault
        self._note_reply(call.next)
        consultation = self.consultation(call.case_id)
        assert consultation
        self.store(call, consultation, encounter)
        return None

    def _note_reply(self, role: str) -> None:
        if role and role not in self._rules.replied:
            self._rules.change(replied=[*self._rules.replied, role])

    def _match(self, call: Call, step: Step, said: str) -> Fault | None:
        turn, found = step.encounter.awaited, [*prompts.candidates(step.consultation).values()]
        assert turn
        numbers = [int(number) for number in _NUMBER.findall(said)]
        if len(numbers) != 1 or not -1 <= numbers[0] <= len(found):
            return Fault("named no entry of the record", "retry")
        if numbers[0] or not self._terms.invents:
            results = [orders.lacking(turn.text), *found, orders.VAGUE]
            _settle(call, turn.text, results[numbers[0]])
        else:
            turn.unmatched_among = len(step.consultation.invented)
        return None

    def _invent(self, call: Call, step: Step, said: str) -> None:
        """Not if another was invented meanwhile, which may be this test under another name."""
        turn, now = step.encounter.awaited, self.consultation(call.case_id)
        assert turn
        assert now
        if turn.unmatched_among == len(now.invented):
            order = tidy_name(turn.text)
            heading = orders.capitalised(order)
            _settle(
                call, order, Result("simulated", said, heading, orders.is_at_the_bedside(order))
            )

    def store(self, call: Call, consultation: Consultation, encounter: Encounter) -> None:
        need = consultation.advance(encounter)
        changes: dict[str, Any] = {"encounter": encounter.to_store(), "next": _next(call, need)}
        if need == "nobody":
            changes |= {"outcome": encounter.outcome, "reply": asdict(_summed_up(encounter))}
        Call.owed(call.pk).update(**changes, fault="", failures=0, not_before=None)


def _next(call: Call, need: Need) -> Next:
    doctor = Next.PERSON if call.respondent.kind == Kind.PEOPLE else Next.RESPONDENT
    return _ASKED_NEXT.get(need, doctor)


def _settle(call: Call, order: str, result: Result) -> None:
    """The first stands, for every system and run."""
    given = {"result": asdict(result)}
    SettledOrder.objects.get_or_create(case_id=call.case_id, key=key_of(order), defaults=given)


def _summed_up(encounter: Encounter) -> Reply:
    return Reply(
        encounter.outcome,
        version=encounter.version,
        finish_reason=encounter.finish_reason,
        tokens_in=encounter.tokens_in,
        tokens_out=encounter.tokens_out,
        seconds=round(encounter.seconds, 3),
    )
