"""A case's chart from its cells: JSON, or lines of "Name: result"."""

import re
from collections.abc import Iterator
from typing import Any

from annotate.errors import Refusal
from cases.importing.structured.json_cells import decoded, is_empty, readable, readable_name
from cases.material.chart import Entry
from cases.material.parts import EXAMINATION
from cases.tables import limits
from cases.tables.cells import as_text
from cases.tables.problems import quoted
from cases.tables.table import Cell

_Names = tuple[str, ...]
_JSON = re.compile(r'\{|\[\s*[{"\]]')
_BULLET = re.compile(r"\s*(?:[-*•]\s+|\d{1,2}[.)]\s+)?")
# The colon of "1:160" or "08:30" ends no name, and nor does one after a whole sentence.
_NAMED = re.compile(r"((?:(?!\.\s+[A-Z])[^:\n]){1,80}?)\s*(?:(?<!\d):|:(?!\d))\s*(.*)", re.DOTALL)
_NAME_KEYS, _RESULT_KEYS = ("name", "test"), ("result", "value")


def read_story(cell: Cell) -> str:
    given = _given(cell)
    if not isinstance(given, dict):
        return readable(given)
    return "\n".join(f"{', '.join(entry.names)}: {entry.text}" for entry in _entries(given, ()))


def read_entries(cell: Cell, name: str, *, is_examination: bool) -> tuple[Entry, ...]:
    """`name` is that of the column's one test, if it has only one."""
    entries = [*_entries(_given(cell), (readable_name(name),) if name else ())]
    unnamed = [entry.text for entry in entries if not entry.names]
    if unnamed and not is_examination:
        raise Refusal(
            f"{quoted(unnamed[0])} has no name by which to order it. "
            "Give each test a line such as “Troponin: 3 ng/L”."
        )
    general = [Entry((EXAMINATION,), "\n".join(unnamed))] if unnamed else []
    return (*general, *(entry for entry in entries if entry.names))


def is_named(line: str) -> bool:
    return bool(_NAMED.fullmatch(line))


def _given(cell: Cell) -> Any:
    if not isinstance(cell, str):
        return cell
    text = as_text(cell, "text")
    return decoded(text) if _JSON.match(text) else text


def _entries(value: Any, names: _Names) -> Iterator[Entry]:
    """What is null or empty is not in the record."""
    as_text(", ".join(names), "name", limits.LABEL_CHARACTERS)
    if isinstance(value, dict):
        yield from _of_object(value, names)
    elif isinstance(value, list):
        if not names or any(isinstance(item, dict | list) for item in value):
            yield from (entry for item in value for entry in _entries(item, names))
        elif text := "; ".join(filter(None, map(readable, value))):
            yield Entry(names, text)
    elif text := readable(value):
        yield from [Entry(names, text)] if names else _of_lines(text)


def _of_object(given: dict[str, Any], names: _Names) -> Iterator[Entry]:
    keys = {key.casefold(): key for key in given}
    result = next((keys[key] for key in _RESULT_KEYS if key in keys), "")
    name = next((keys[key] for key in _NAME_KEYS if key in keys), "")
    if result and name and isinstance(given[name], str):
        names = (*names, readable_name(given[name]))
        given = {key: item for key, item in given.items() if key != name}
        if len(given) == 1:
            yield from _entries(given[result], names)
            return
    unit = keys.get("unit", "")
    if result and unit and not isinstance(given[result], dict | list):
        if not is_empty(given[result]):
            yield Entry(names, f"{readable(given[result])} {readable(given[unit])}".strip())
        given = {key: item for key, item in given.items() if key not in (result, unit)}
    for key, item in given.items():
        yield from _entries(item, (*names, *filter(None, [readable_name(key)])))


def _of_lines(text: str) -> list[Entry]:
    """A name alone heads the indented or listed lines under it. A line with no name runs on."""
    lines = [line for line in text.split("\n") if line.strip()]
    if len(lines) == 1 and all(map(is_named, pieces := text.split(";"))):
        lines = [piece.strip() for piece in pieces]
    entries: list[Entry] = []
    above: list[tuple[int, str]] = []  # each name that a line may be under, with its indent
    for line in lines:
        said = _BULLET.sub("", line, count=1)
        indent = len(line) - len(said)
        if found := _NAMED.fullmatch(said):
            above = [*(each for each in above if each[0] < indent), (indent, found[1])]
            entries.append(Entry(tuple(readable_name(name) for _, name in above), found[2].strip()))
        elif entries:
            entries[-1] = Entry(entries[-1].names, f"{entries[-1].text}\n{line.strip()}".strip())
        else:
            entries.append(Entry((), line.strip()))
    return [entry for entry in entries if entry.text]
