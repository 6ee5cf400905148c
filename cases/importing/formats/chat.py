"""A conversation a line, under "messages"."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from cases.tables.headers import best_for
from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable

NAME = "chat messages"
_ASSISTANT = ("assistant", "doctor", "clinician", "model")


def fits(first: dict[str, Any]) -> bool:
    return isinstance(first.get("messages"), list) and not best_for("question", first)


def read(records: list[Record], path: Path) -> FileTable:
    answered_apart = any(best_for("answer", r.values.keys() - {"messages"}) for r in records)
    replies = any(_is_reply(m) for r in records for m in r.values["messages"][-1:])
    if answered_apart or not replies:
        return replace(table_of(path.name, records), roles={"question": "messages"})
    table = table_of(path.name, map(_split, records))
    return replace(table, roles={"question": "question", "answer": "messages"})


def _split(record: Record) -> Record:
    """At the first reply: the system may have written every later one, so all are blinded."""
    messages = record.values["messages"]
    asked = next((at for at, m in enumerate(messages) if m.get("role") == "user"), 0)
    cut = next((at for at, m in enumerate(messages) if at > asked and _is_reply(m)), len(messages))
    opening = [message for message in messages[:cut] if not _is_reply(message)]
    answer = messages[cut:] if len(opening) == cut else messages
    return Record(record.place, record.values | {"question": opening, "messages": answer})


def _is_reply(message: dict[str, Any]) -> bool:
    return str(message.get("role")).casefold() in _ASSISTANT
