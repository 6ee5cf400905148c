"""A clinician leading an encounter. They are told what a model is told, and no more."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotate.errors import Refusal
from annotate.jobs.nudging import nudge
from reviews.collecting import writing
from reviews.collecting.clinic import Clinic
from reviews.collecting.steering import TASK
from reviews.encounters.consultation import ARGUMENTS, LONGEST_ORDER, OUR_REPLIES, Consultation
from reviews.encounters.record import by_hand
from reviews.encounters.record.searching import KINDS
from reviews.encounters.turns import ASK, DIAGNOSE, ORDER, SEARCH, WRITE, Encounter, Turn
from reviews.forms.wording import N_
from reviews.models.collecting import Call, Collection, Script

_TOO_LONG = N_("Name the test in 200 characters or fewer.")
_FROM_FIELDS = {SEARCH: by_hand.search_from, WRITE: by_hand.write_from}
_AT_THE_LIMIT = N_("You have reached the limit. Give your diagnosis now.")


@dataclass(frozen=True)
class Exchange:
    tool: str
    said: str
    reply: str | None
    cost: float


@dataclass(frozen=True)
class WorkUp:
    exchanges: list[Exchange]
    tools: tuple[str, ...]  # that they may use now
    turns_left: int
    budget_left: float | None
    currency: str
    is_waiting: bool
    is_paused: bool  # The reply that they await comes when the collection is resumed.
    has_failed: bool  # The patient's or the laboratory's model did not reply.
    kinds: dict[str, str]  # of what can be searched for
    is_task: bool  # The case has a FHIR record.
    has_several_patients: bool


def work_up_of(script: Script, translate: Callable[[str], str] = str) -> WorkUp:
    _, consultation, encounter = _state(script)
    terms, has_failed = consultation.terms, bool(script.call and script.call.outcome == "failed")
    ours = {reply: translate(reply) for reply in OUR_REPLIES}
    is_awaited = bool(encounter.awaited) and not has_failed
    is_paused = is_awaited and script.collection.state == Collection.State.PAUSED
    return WorkUp(
        [
            Exchange(t.tool, _said(t), ours.get(t.reply or "", t.reply), t.cost)
            for t in encounter.turns
        ],
        (DIAGNOSE,) if encounter.limit else consultation.tools,
        terms.max_turns - len(encounter.taken),
        None if terms.budget is None else terms.budget - encounter.spent,
        terms.currency,
        is_waiting=is_awaited and not is_paused,
        is_paused=is_paused,
        has_failed=has_failed,
        kinds={kind: translate(name) for kind, name in KINDS.items()},
        is_task=bool(consultation.chart.record),
        has_several_patients=len(consultation.record.patients) > 1,
    )


def _said(turn: Turn) -> str:
    return turn.parts[0].markdown.partition("\n")[0] if turn.tool in _FROM_FIELDS else turn.text


def take_turn(script: Script, tool: str, fields: Mapping[str, str]) -> None:
    """Their "turn" is how many turns the page showed, so sending it twice takes one."""
    number = fields.get("turn", "")
    if tool not in (ASK, ORDER, *_FROM_FIELDS):
        raise Refusal(writing.CLOSED)
    with writing.in_hand(script) as is_open:
        if not is_open:
            raise Refusal(writing.CLOSED)
        if tool in _FROM_FIELDS:
            typed = {name: writing.checked(text) for name, text in fields.items() if text.strip()}
            _take(script, tool, _FROM_FIELDS[tool](typed), number)
            return
        said = writing.checked(fields.get("said", ""))
        if tool == ORDER and len(said) > LONGEST_ORDER:
            raise Refusal(_TOO_LONG)
        _take(script, tool, {ARGUMENTS[tool]: said}, number)


def diagnose(script: Script, text: str, used: Sequence[str]) -> None:
    """It ends the work-up, also while a reply is awaited."""

    def end(diagnosis: str) -> None:
        clinic, consultation, encounter = _state(script)
        encounter.turns = [*encounter.taken, Turn(DIAGNOSE, {ARGUMENTS[DIAGNOSE]: diagnosis})]
        clinic.store(_reopened(script), consultation, encounter)

    writing.submit(script, text, used, end)


def try_again(script: Script) -> None:
    with writing.in_hand(script) as is_open:
        if is_open and script.call and script.call.outcome == Call.Outcome.FAILED:
            _reopened(script)
            nudge(TASK)


def _take(script: Script, tool: str, given: dict[str, Any], number: str) -> None:
    clinic, consultation, encounter = _state(script)
    if number != str(len(encounter.turns)) or encounter.awaited:
        return
    if encounter.limit or tool not in consultation.tools:
        raise Refusal(_AT_THE_LIMIT)
    encounter.turns.append(turn := Turn(tool, given))
    consultation.advance(encounter)
    if turn.slip == "malformed":  # A form says what is wrong with it, and costs no turn.
        raise Refusal(turn.reply or "")
    clinic.store(_reopened(script), consultation, encounter)
    if encounter.awaited:
        nudge(TASK)


def _state(script: Script) -> tuple[Clinic, Consultation, Encounter]:
    clinic = Clinic(script.writer.study)
    consultation = clinic.consultation(script.case_id)
    assert consultation
    return clinic, consultation, Encounter.stored(script.call.encounter if script.call else None)


def _reopened(script: Script) -> Call:
    if script.call is None:
        collection = script.collection
        assert collection.respondent
        script.call = collection.calls.create(
            respondent=collection.respondent, case=script.case, next=Call.Next.PERSON
        )
    elif script.call.outcome == Call.Outcome.FAILED:
        script.call.change(outcome="", failures=0, not_before=None, fault="")
    return script.call
