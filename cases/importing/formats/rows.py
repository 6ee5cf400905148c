"""The columns that every format's reader fills."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from cases.tables.headers import Role, role_of
from cases.tables.readers.records import Record, table_of
from cases.tables.table import FileTable

_ROLES: dict[Role, str] = {
    "case": "case_id",
    "question": "question",
    "system": "system",
    "answer": "answer",
    "run": "run",
}


def known_table(
    path: Path,
    records: Iterable[Record],
    *,
    only_questions: bool = False,
    notes: Sequence[str] = (),
) -> FileTable:
    table = table_of(path.name, records, notes)
    roles = {role: header for role, header in _ROLES.items() if header in table.headers}
    return replace(table, roles=roles, only_questions=only_questions)


def with_options(question: Any, options: Mapping[str, Any] | Sequence[Any] | None) -> Any:
    """A reviewer cannot judge "ANSWER: C" without them."""
    if not options:
        return question
    if not isinstance(options, Mapping):
        options = {
            ascii_uppercase[at] if at < len(ascii_uppercase) else str(at - 25): text
            for at, text in enumerate(options)
        }
    listing = "\n\n".join(f"({letter}) {text}" for letter, text in options.items())
    if isinstance(question, str):
        return f"{question.strip()}\n\n{listing}"
    *before, last = question
    blocks = last["content"] if isinstance(last["content"], list) else [last["content"]]
    return [*before, last | {"content": [*blocks, listing]}]


def subgroups(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    """The short, plain values of a tool's metadata."""
    return {
        name: value
        for name, value in (metadata or {}).items()
        if role_of(name) in (None, "group")
        and name.casefold() != "reference"
        and (type(value) in (int, bool) or (isinstance(value, str) and len(value) <= 80))
    }
