"""A list of chat messages or plain steps, as parts: the same whichever vendor's format it has."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.asides import Asides
from cases.importing.structured.facts import finding, finding_with_status, known_status, read_status
from cases.importing.structured.json_cells import (
    decoded,
    decoded_if_json,
    first_of,
    in_house_order,
    readable,
    within,
)
from cases.importing.structured.replies import reply_in
from cases.importing.structured.turns import (
    CONTENT_KEYS,
    HIDDEN_ROLES,
    calls_in,
    kind_of,
    speaker_of,
    whole_blocks,
    with_speakers,
)
from cases.material.parts import Kind, Part, Status
from cases.material.transcript import write_transcript
from cases.tables.cells import as_name, as_text
from cases.tables.problems import quoted
from cases.tables.table import Cell

_BESIDE_CONTENT = {
    "role",
    "finish_reason",
    "name",
    "label",
    "status",
    "unit",
    "id",
    "tool_call_id",
    "error",
}
_TEXT_BLOCKS = ("text", "input_text", "output_text", "refusal")
_CALLS = ("tool_calls", "function_call")
_REASONING = ("reasoning_content", "reasoning", "thinking")
# How an API says that a message is whole, which is nothing about a finding.
_PROGRESS = ("completed", "incomplete", "in_progress")
# Any quotes: a list that Python printed or Word retyped must be refused, not shown as an answer.
_OPENS_A_LIST = re.compile(r"""\[\s*\{|\{\s*["'“](?:role|messages)["'”]""")
_ROLE_KEY = re.compile(
    r"""["'“](?:role["'”]\s*:|(?:from|speaker)["'”]\s*:\s*["'“](?:human|user|gpt|patient)\b)""",
    re.IGNORECASE,
)
_ONLY_AN_IMAGE = "(See the image.)"
_NAMESPACE = re.compile(r"\A(?:(?:functions|default_api)[.:]|mcp__.+?__)")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "id")


def holds_messages(cell: Cell) -> bool:
    """Other JSON text, such as a list of diagnoses, is an ordinary answer."""
    if isinstance(cell, str):
        return cell == "[]" or bool(_OPENS_A_LIST.match(cell) and _ROLE_KEY.search(cell))
    return isinstance(cell, list) or "role" in cell or "messages" in cell or bool(reply_in(cell))


def read_messages(cell: Cell, speaker: str, asides: Asides) -> list[Part]:
    """Without system messages. Every turn of the assistant is a "clinician" part.

    `speaker` is the role of turns that name none.
    """
    messages = decoded(cell)
    if reply := reply_in(messages):
        outcome, messages = reply.choices[0]
        asides.outcomes[outcome] += 1
        if len(reply.choices) > 1:
            asides.left_out["a reply's later choices"] += 1
    elif isinstance(messages, dict):
        messages = messages.get("messages", [messages])
    if not isinstance(messages, list):
        raise Refusal("the messages must be a list.")
    if speaker != "user" and len(messages) > 1 and all(isinstance(m, str) for m in messages):
        raise Refusal("it is a list of texts. Give each a row with a run, or each a role.")
    tools = Tools(asides)
    parts: list[Part] = []
    for number, message in enumerate(with_speakers(messages, speaker), 1):
        with within(f"message {number}"):
            parts += _message(message, tools)
    as_text(write_transcript(parts), "dialogue")
    return parts


def _message(message: Any, tools: "Tools") -> Iterator[Part]:
    role = speaker_of(message)
    if not role and not (isinstance(message, dict) and "type" in message):
        raise Refusal('it must be an object such as {"role": "assistant", "content": "..."}.')
    if not role:
        if message["type"] in ("text", "message"):
            raise Refusal("it has no role.")
        yield from _block(message, "clinician", "", tools)
        return
    if not (kind := kind_of(message)):
        if role not in HIDDEN_ROLES:
            tools.asides.pass_over("turns of the role", role)
        return
    given = message.get("status")
    status = "" if kind != "result" and given in _PROGRESS else read_status(given)
    if kind == "test":
        yield from (tools.call(call, status) for call in calls_in(message))
    elif kind == "result" and "parts" not in message:
        yield tools.result(message, first_of(message, *CONTENT_KEYS), status)
    else:
        yield from _turn(message, kind, status, tools)
    _check_content_is_found(message)


def _check_content_is_found(message: dict[str, Any]) -> None:
    """Text under another key would be lost without a word."""
    understood = message.keys() & {
        *CONTENT_KEYS,
        *_CALLS,
        *_REASONING,
        "arguments",
        "args",
        "input",
    }
    if not understood and (others := sorted(message.keys() - _BESIDE_CONTENT)):
        raise Refusal(f'it has {quoted(others[0])} but no "content". Put its text under "content".')


def _turn(message: dict[str, Any], kind: Kind, status: Status, tools: "Tools") -> Iterator[Part]:
    if reasoning := readable(first_of(message, *_REASONING)):
        yield Part("reasoning", reasoning)
    content = first_of(message, *CONTENT_KEYS)
    blocks = content if isinstance(content, list) else [content]
    images = len(tools.asides.images or ())
    parts = [part for block in whole_blocks(blocks) for part in _block(block, kind, status, tools)]
    if len(tools.asides.images or ()) > images and not any(part.markdown for part in parts):
        parts = [Part(kind, _ONLY_AN_IMAGE)]
    # How a vendor cuts one turn into blocks must not show.
    for own_kind, run in groupby(parts, lambda part: part.kind):
        if own_kind in ("test", "result"):
            yield from run
        elif text := "\n\n".join(part.markdown for part in run if part.markdown):
            yield Part(own_kind, text, status=status if own_kind == kind else "")
    calls = first_of(message, *_CALLS) or []
    yield from map(tools.call, calls if isinstance(calls, list) else [calls])


def _block(block: Any, kind: Kind, status: Status, tools: "Tools") -> Iterator[Part]:
    if not isinstance(block, dict):
        block = {"text": block}
    form = block.get("type", "text" if block.get("text") is not None else None)
    if call := first_of(block, "functionCall", "function_call"):
        yield tools.call(call)
    elif isinstance(reply := first_of(block, "functionResponse", "function_response"), dict):
        yield tools.result(reply, reply.get("response"), status)
    elif form == "tool_use" and "tool_type" in block:
        # The vendor ran it, and its name and results are in the vendor's own style.
        tools.asides.pass_over("blocks of the type", block["tool_type"])
    elif form in ("tool_use", "tool_call", "function_call"):
        yield tools.call(block)
    elif form in ("tool_result", "function_call_output"):
        own = "" if block.get("status") in _PROGRESS else read_status(block.get("status"))
        yield tools.result(block, first_of(block, "content", "output"), own or status)
    elif form in ("thinking", "reasoning", "redacted_thinking") or block.get("thought"):
        if text := _reasoning(block).strip():
            yield Part("reasoning", text)
    elif form in _TEXT_BLOCKS and kind == "result":
        yield tools.result({}, block.get("text"), status)
    elif form in _TEXT_BLOCKS:
        yield Part(kind, readable(first_of(block, "text", "refusal")))
    elif not tools.asides.take_image(block):
        keys = (key for key, value in block.items() if value is not None)
        tools.asides.pass_over("blocks of the type", form or next(keys, ""))


def _reasoning(block: dict[str, Any]) -> str:
    given = next(filter(None, map(block.get, (*_REASONING, "text", "content", "summary"))), "")
    pieces = given if isinstance(given, list) else [given]
    return "\n\n".join(readable(p.get("text") if isinstance(p, dict) else p) for p in pieces)


class Tools:
    """One dialogue's calls. Their ids name the vendor, and serve only to label the results."""

    def __init__(self, asides: Asides) -> None:
        self.asides = asides
        self._names: dict[str, str] = {}

    def call(self, call: Any, status: Status = "") -> Part:
        if not isinstance(call, dict):
            raise Refusal("a tool call must be an object with a name and arguments.")
        if first_of(call, "result", "output") is not None:
            raise Refusal('a test holds its own result. Give that a step with the role "result".')
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        name = _name(inner)
        arguments = first_of(inner, "arguments", "input", "args", "parameters")
        given = (_joined(first_of(inner, "content", "text", "value"), self.asides), arguments)
        texts = (readable(in_house_order(decoded_if_json(piece))) for piece in given)
        text = "\n\n".join(filter(None, texts))
        if not name and not text:
            raise Refusal("a test or tool call has neither a name nor content.")
        for key in call.keys() & _CALL_IDS:
            self._names[str(call[key])] = name
        return Part("test", text, name, status)

    def result(self, reply: dict[str, Any], content: Any, status: Status = "") -> Part:
        name = _name(reply) or self._names.get(str(first_of(reply, *_CALL_IDS) or ""), "")
        if reply.get("is_error") or reply.get("error"):
            status, content = status or "unobtainable", content or reply.get("error")
        value = decoded_if_json(_joined(content, self.asides))
        # A tool's own "status": "ok" is part of what it returned.
        if not status and isinstance(value, dict) and known_status(value.get("status")):
            return finding_with_status("result", name, value)
        if isinstance(value, dict) and "unit" in reply:
            value = {**value, "unit": reply["unit"]}
        elif "unit" in reply:
            value = {"value": value, "unit": reply["unit"]}
        return finding("result", name, value, status)


def _name(record: dict[str, Any]) -> str:
    name = first_of(record, "name", "label", "tool_name", "function")
    if name is not None and not isinstance(name, str):
        raise Refusal("the name of a test or tool must be text.")
    return _NAMESPACE.sub("", as_name(name or "", "name of a test or tool"))


def _joined(content: Any, asides: Asides) -> Any:
    """A result's text, without the blocks or the one-key object that some vendors wrap it in."""
    if isinstance(content, dict) and list(content) in (["result"], ["output"], ["content"]):
        return next(iter(content.values()))
    if not isinstance(content, list) or not all(isinstance(block, dict) for block in content):
        return content
    images = [b for b in content if b.get("type") in ("image", "image_url", "input_image")]
    for block in images:
        asides.pass_over("blocks of the type", block["type"])
    content = [block for block in content if block not in images]
    if all(block.get("type") in ("text", "input_text", "output_text") for block in content):
        return "\n\n".join(readable(block.get("text")) for block in content)
    return content
