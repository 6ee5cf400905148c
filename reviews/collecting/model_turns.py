"""A model's reply as turns of an encounter."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from cases.normalise.reasoning import split_reasoning
from cases.normalise.turns import CALL_SYNTAX
from reviews.collecting.replies import Reply, ToolCall
from reviews.encounters.consultation import ARGUMENTS, Consultation
from reviews.encounters.turns import ASK, DIAGNOSE, Encounter, Turn


def take_turns(consultation: Consultation, encounter: Encounter, reply: Reply) -> None:
    _add_up(encounter, reply)
    encounter.last_chance = bool(encounter.limit)
    text = split_reasoning(reply.text)
    said = text.final.strip()
    if reply.outcome == "refused":
        encounter.diagnosis, encounter.refused = said, True
        return
    calls = list(_with_ids(encounter, reply.calls))
    turns = [Turn(call.name, call.arguments, call_id=own) for call, own in calls]
    # Words beside a call were said to nobody.
    thoughts = (
        reply.reasoning,
        text.reasoning.strip(),
        CALL_SYNTAX.sub("", said).strip() * bool(calls),
    )
    first, *_ = turns = turns or [_without_a_call(consultation, encounter, said, reply.outcome)]
    first.reasoning = "\n\n".join(filter(None, thoughts))
    first.message = {"role": "assistant", "content": said or (None if calls else "(No reply.)")}
    if calls:
        first.message |= reply.to_return | {"tool_calls": [_as_sent(*call) for call in calls]}
    encounter.turns += turns


def _with_ids(encounter: Encounter, calls: Iterable[ToolCall]) -> Iterator[tuple[ToolCall, str]]:
    """Servers refuse a history that has an id twice, though some give every call the same."""
    used = {"", "null", *(turn.call_id for turn in encounter.turns)}
    for number, call in enumerate(calls, len(encounter.turns)):
        # Mistral takes only ids of nine letters and digits.
        used.add(own := f"call{number:05}" if call.id in used else call.id)
        yield call, own


def _without_a_call(
    consultation: Consultation, encounter: Encounter, said: str, outcome: str
) -> Turn:
    # A call that its server could not parse arrives as text, and is nothing to say to a patient.
    is_a_call = CALL_SYNTAX.search(said) or any(tool in said for tool in consultation.tools)
    if outcome != "answered" or not said or is_a_call:
        return Turn("", None)
    tool = ASK if ASK in consultation.tools and not encounter.limit else DIAGNOSE
    return Turn(tool, {ARGUMENTS[tool]: said})


def _as_sent(call: ToolCall, own_id: str) -> dict[str, Any]:
    """Servers refuse a history with arguments that are not JSON."""
    arguments = json.dumps(call.arguments or {}, ensure_ascii=False)
    function = {"name": call.name or "unnamed", "arguments": arguments}
    return {"id": own_id, "type": "function", "function": function} | call.to_return


def _add_up(encounter: Encounter, reply: Reply) -> None:
    if None in (encounter.tokens_in, encounter.tokens_out, reply.tokens_in, reply.tokens_out):
        encounter.tokens_in = encounter.tokens_out = None
    else:
        encounter.tokens_in = (encounter.tokens_in or 0) + (reply.tokens_in or 0)
        encounter.tokens_out = (encounter.tokens_out or 0) + (reply.tokens_out or 0)
    encounter.seconds += reply.seconds
    encounter.version = reply.version or encounter.version
    encounter.finish_reason = reply.finish_reason
