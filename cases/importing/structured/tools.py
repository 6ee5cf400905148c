"""Tests ordered and their results, the same whichever vendor's format they came in."""

import re
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.findings import finding, finding_with_status, known_status
from cases.importing.structured.house_form import in_house_order, readable
from cases.importing.structured.json_cells import decoded_if_json, first_of
from cases.material.parts import Part, Status
from cases.tables.cells import as_name

_NAMESPACE = re.compile(r"\A(?:(?:functions|default_api)[.:]|mcp__.+?__)")
_CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "id")


class Tools:
    """One dialogue's calls. Their ids name the vendor, and serve only to label the results."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def call(self, call: Any, status: Status = "") -> Part:
        if not isinstance(call, dict):
            raise Refusal("a tool call must be an object with a name and arguments.")
        if first_of(call, "result", "output") is not None:
            raise Refusal('a test holds its own result. Give that a step with the role "result".')
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        name = _name(inner)
        arguments = first_of(inner, "arguments", "input", "args", "parameters")
        given = (_joined(first_of(inner, "content", "text", "value")), arguments)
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
        value = decoded_if_json(_joined(content))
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


def _joined(content: Any) -> Any:
    """A result's text, without the blocks or the one-key object that some vendors wrap it in."""
    if isinstance(content, dict) and list(content) in (["result"], ["output"], ["content"]):
        return next(iter(content.values()))
    if not isinstance(content, list) or not all(isinstance(block, dict) for block in content):
        return content
    kinds = [block.get("type") for block in content]
    if any(kind in ("image", "image_url", "input_image") for kind in kinds):
        raise Refusal("a result holds an image. Only a case can have images, in its images column.")
    if all(kind in ("text", "input_text", "output_text") for kind in kinds):
        return "\n\n".join(readable(block.get("text")) for block in content)
    return content
