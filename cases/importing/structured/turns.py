"""The many spellings of a turn, and of who speaks it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cases.importing.structured.json_cells import decoded_if_json, first_of
from cases.material.parts import Kind
from cases.tables.headers import names_a_model
from cases.tables.table import spelling_of

SPEAKER_KEYS = ("role", "from", "speaker", "sender")
CONTENT_KEYS = ("content", "text", "parts", "value", "refusal", "body", "message", "utterance")
HIDDEN_ROLES = ("system", "developer")
_ROLES: dict[str, Kind] = {
    **dict.fromkeys(("user", "patient", "human", "paciente", "prompter"), "patient"),
    **dict.fromkeys(("assistant", "doctor", "clinician", "physician", "médico"), "clinician"),
    **dict.fromkeys(("model", "ai", "bot", "chatbot", "agent", "bing"), "clinician"),
    **dict.fromkeys(("test", "function_call", "tool_call"), "test"),
    **dict.fromkeys(("result", "tool", "function", "observation", "tool_response"), "result"),
}
_spelled = lru_cache(maxsize=256)(spelling_of)


def speaker_of(turn: Any) -> str:
    """Empty for anything but a turn."""
    if not isinstance(turn, dict):
        return ""
    if (role := turn.get("role")) is None and not turn.keys().isdisjoint(CONTENT_KEYS):
        role = first_of(turn, *SPEAKER_KEYS)
        if role is None and turn.get("type") in ("human", "ai", "system", "tool"):  # LangChain
            role = turn["type"]
    return "" if role is None else _spelled(str(role))


def kind_of(turn: Any) -> Kind | None:
    role = speaker_of(turn)
    return _ROLES.get(role) or ("clinician" if role and names_a_model(role) else None)


def is_dialogue(value: Any) -> bool:
    """Unlike a list of tags, or of records."""
    return isinstance(value, list) and any(map(speaker_of, value))


def with_speakers(turns: list[Any], role: str) -> list[Any]:
    """Bare texts, and Gemini's contents that have no role, are all one speaker's."""
    return [_spoken_by(role, turn) for turn in turns]


def _spoken_by(role: str, turn: Any) -> Any:
    if isinstance(turn, str):
        return {"role": role, "content": turn}
    is_bare = isinstance(turn, dict) and "type" not in turn and not speaker_of(turn)
    return turn | {"role": role} if is_bare and turn.keys() & {"parts", "content"} else turn


def calls_in(turn: dict[str, Any]) -> list[Any]:
    """ShareGPT writes a turn's calls as JSON in its text."""
    given = decoded_if_json(first_of(turn, *CONTENT_KEYS)) if "name" not in turn else None
    calls = given if isinstance(given, list) and given else [given]
    return calls if all(isinstance(call, dict) and "name" in call for call in calls) else [turn]


def whole_blocks(blocks: list[Any]) -> Iterator[Any]:
    """Vendors cut a sentence into blocks where a citation begins, or where a stream paused."""
    run: list[Any] = []
    for block in (*blocks, None):
        is_text = _is_plain_text(block)
        if run and not (is_text and _runs_on(run[-1], block)):
            yield "".join(piece["text"] for piece in run)
            run = []
        if is_text:
            run.append(block)
        elif block is not None:
            yield block


def _runs_on(first: dict[str, Any], second: Any) -> bool:
    is_cited = first.get("citations") or second.get("citations")
    return bool(is_cited or first["text"].endswith(" ") or second["text"].startswith(" "))


def _is_plain_text(block: Any) -> bool:
    if not isinstance(block, dict) or block.get("thought"):
        return False
    return isinstance(block.get("text"), str) and block.get("type", "text") == "text"
