"""What a model's API returned, however deep a batch or a script has wrapped it."""

import re
from typing import Any, Literal, NamedTuple

from cases.importing.structured.json_cells import first_of
from cases.importing.structured.turns import with_speakers
from cases.material.endings import AT_THE_LIMIT, BROKEN_OFF, is_block, reports_a_block
from cases.material.parts import NO_ANSWER

Outcome = Literal["answered", "cut off", "blocked", "failed"]

SCRIPTED = "replies to a scripted turn"  # a mark on each message of such a log
WRAPPERS = ("response", "result", "body", "message", "modelOutput")
# What stands for a block, as in a collection. The vendor's own wording would tell who it is.
REFUSAL = [{"role": "assistant", "content": NO_ANSWER}]
_STOPS = ("finish_reason", "finishReason", "stop_reason", "done_reason")
_BROKEN = re.compile(r"other|language|malformed_\w+|unexpected_tool_call")
_UNFINISHED = ("failed", "cancelled", "canceled", "expired", "errored", "queued", "in_progress")
# How the vendors' libraries, and scripts that catch their errors, print one.
_PRINTED_ERROR = re.compile(
    r"""(?i:\[?error\]?:? *)?(?:Error code: \d{3}\b|\$ERROR\$\Z|\d{3} [A-Z_]{8,}\. \{"""
    r"""|(?:(?:litellm|openai|anthropic)\.[\w.]*|RateLimit|API\w*|BadRequest)Error\b"""
    r"""|\{\s*(?:["']type["']: ?["']error["'],\s*)?["']error["']: ?\{)"""
)


class Choice(NamedTuple):
    outcome: Outcome
    messages: list[Any]


class Reply(NamedTuple):
    choices: list[Choice]
    model: str = ""


def is_printed_error(text: str) -> bool:
    return bool(_PRINTED_ERROR.match(text))


def reply_in(value: Any) -> Reply | None:
    """None if this is no API's reply, and wraps none."""
    if not isinstance(value, dict):
        return None
    if choices := _choices(value):
        model = first_of(value, "model", "modelVersion", "model_version", "model_id")
        return Reply(choices, model if isinstance(model, str) else "")
    for key in WRAPPERS:
        if reply := reply_in(value.get(key)):
            return reply
    code = value.get("status_code")
    has_failed = isinstance(value.get("error"), dict) or value.get("type") in _UNFINISHED
    if has_failed or (isinstance(code, int) and code >= 400):
        return Reply([unanswered(value.get("error"))])
    return None


def unanswered(error: Any) -> Choice:
    return Choice("blocked", REFUSAL) if reports_a_block(error) else Choice("failed", [])


def is_reply(value: dict[str, Any]) -> bool:
    """Itself, and not by what it wraps."""
    return bool(_choices(value))


def outcome_of(stop: Any) -> Outcome:
    stop = str(stop).casefold()
    if is_block(stop):
        return "blocked"
    if stop in BROKEN_OFF or _BROKEN.fullmatch(stop):
        return "failed"
    return "cut off" if stop in AT_THE_LIMIT else "answered"


def _choices(body: dict[str, Any]) -> list[Choice]:
    listed = first_of(body, "choices", "candidates")
    if listed and isinstance(listed, list) and all(map(_is_choice, listed)):
        return [
            unanswered(each["error"])
            if each.get("error")
            else _choice(first_of(each, *_STOPS), _said_in(each))
            for each in listed
        ]
    if isinstance(feedback := first_of(body, "promptFeedback", "prompt_feedback"), dict):
        is_blocked = first_of(feedback, "blockReason", "block_reason")
        return [Choice("blocked", REFUSAL) if is_blocked else Choice("failed", [])]
    if body.get("object") == "response" or _are_items(body.get("output")):
        if body.get("error") or body.get("status") in _UNFINISHED:
            return [unanswered(body.get("error"))]
        details = body.get("incomplete_details")
        stop = details.get("reason") if isinstance(details, dict) else None
        return [_choice(stop, body.get("output") or [])]
    if body.get("role") == "assistant" and body.keys() & {"stop_reason", "model"}:
        return [_choice(body.get("stop_reason"), [body])]
    if "done" in body and isinstance(body.get("message"), dict):  # Ollama
        return [_choice(body.get("done_reason"), [body["message"]])]
    return []


def _is_choice(entry: Any) -> bool:
    """An exam's choices have a text too, but no reason for stopping."""
    if not isinstance(entry, dict):
        return False
    has_message = isinstance(first_of(entry, "message", "content"), dict)
    return has_message or not entry.keys().isdisjoint((*_STOPS, "turns"))


def _are_items(output: Any) -> bool:
    return isinstance(output, list) and any(
        isinstance(item, dict) and item.get("type") in ("message", "reasoning") for item in output
    )


def _said_in(choice: dict[str, Any]) -> list[Any]:
    said = first_of(choice, "message", "content", "turns", "text") or []
    turns = with_speakers(said if isinstance(said, list) else [said], "assistant")
    return [turn | {SCRIPTED: True} for turn in turns] if "turns" in choice else turns


def _choice(stop: Any, messages: list[Any]) -> Choice:
    outcome = outcome_of(stop)
    return Choice(outcome, {"blocked": REFUSAL, "failed": []}.get(outcome, messages))
