"""A conversation in each record: OpenAI's "messages", ShareGPT's, Gemini's and the like."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from cases.importing.structured.json_cells import first_of
from cases.importing.structured.turns import CONTENT_KEYS, kind_of, speaker_of, with_speakers
from cases.tables.headers import best_for, role_of
from cases.tables.problems import listed
from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable

NAME = "chat messages"
HOW = "The turns before the first reply are the question, and all from it on are the answer."
_SENTENCE = re.compile(r"\AYou | .*[.!。]\s*\Z|\n")


def fits(first: dict[str, Any]) -> bool:
    return bool(_dialogues_in(first)) and not best_for("question", first)


def read(records: list[Record], path: Path) -> FileTable:
    keys = next(filter(None, (_dialogues_in(record.values) for record in records)))
    key = keys[0]
    others = {name for record in records for name in record.values} - {key}
    turns = (turn for record in records for turn in _turns(record.values, key)[-1:])
    if best_for("answer", others) or not any(kind_of(turn) == "clinician" for turn in turns):
        return replace(table_of(path.name, records), roles={"question": key})
    asking = [record for record in records if _asks(record, key)] or records
    unasked = [record.place for record in records if not _asks(record, key)]
    notes = [f"Left out, since the user says nothing: {listed(unasked)}."] if unasked else []
    table = table_of(path.name, (_split(r, each, keys) for r in asking for each in keys), notes)
    return replace(table, roles={"question": "question", "answer": key})


def _dialogues_in(record: dict[str, Any]) -> list[str]:
    if isinstance(record.get("messages"), list):
        return ["messages"]
    free = (name for name in record if role_of(name) in (None, "answer"))
    return [name for name in free if "patient" in map(kind_of, _turns(record, name))]


def _turns(record: dict[str, Any], key: str) -> list[Any]:
    turns = record.get(key)
    if not isinstance(turns, list):
        return []
    return with_speakers(turns, "user") if key == "contents" else turns


def _asks(record: Record, key: str) -> bool:
    turns = _turns(record.values, key)
    return any(kind_of(turn) == "patient" and first_of(turn, *CONTENT_KEYS) for turn in turns)


def _split(record: Record, key: str, keys: list[str]) -> Record:
    """At the first reply: the system may have written every later one, so all are blinded."""
    turns = _turns(record.values, key)
    kinds = list(map(kind_of, turns))
    asked = kinds.index("patient") if "patient" in kinds else 0
    cut = next((at for at, turn in enumerate(turns) if at > asked and _replies(turn)), len(turns))
    opening = [turn for turn in turns[:cut] if kind_of(turn) != "clinician"]
    row = {k: v for k, v in record.values.items() if k not in keys and not _instructs(k, v)}
    if len(keys) > 1:  # Side by side, as "conversation_a" with "model_a".
        sides = [f"model_{each.rpartition('_')[2]}" for each in keys]
        system = row.get(sides[keys.index(key)], key)
        row = {k: v for k, v in row.items() if k not in sides} | {"system": system}
    answer = turns[cut:] if len(opening) == cut else turns
    return Record(record.place, row | {"question": opening, keys[0]: answer})


def _replies(turn: Any) -> bool:
    """A step with no speaker, such as a search or some reasoning, is the model's too."""
    return kind_of(turn) in ("clinician", "test") or not speaker_of(turn)


def _instructs(name: str, value: Any) -> bool:
    """ShareGPT's "system" is what the model was told, not its name."""
    if name == "system":
        return not value or bool(_SENTENCE.search(str(value)))
    return name in ("tools", "system_instruction", "systemInstruction", "system_prompt")
