"""Finds the columns that the user named. A name applies to each table that has it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases.material.answer_file import Columns
from cases.tables import headers, vocabulary
from cases.tables.headers import Role
from cases.tables.problems import Unclear, listed, quoted
from cases.tables.table import FileTable, as_written, folded

CHOOSABLE: tuple[Role, ...] = ("case", "question", "system", "answer", "run", "author", "group")
LISTS = ("systems", "fields", "shown", "ignored")


def choices_for(table: FileTable, columns: Columns) -> Columns:
    """Those that concern this table, in its own spelling."""
    found: dict[str, Any] = {role: _find(table, getattr(columns, role)) for role in CHOOSABLE}
    found["reference"] = _find(table, columns.reference)
    for kind in LISTS:
        found[kind] = tuple(h for name in getattr(columns, kind) for h in _find_all(table, name))
    return replace(columns, **found)


def chosen_roles(columns: Columns) -> dict[Role, str]:
    return {role: name for role in CHOOSABLE if (name := getattr(columns, role))}


def check_choices(tables: Sequence[FileTable], columns: Columns) -> list[Refusal]:
    named: list[tuple[str, str]] = list(chosen_roles(columns).items())
    named += [("reference", columns.reference)] if columns.reference else []
    named += [(kind, name) for kind in LISTS for name in getattr(columns, kind)]
    source = tables[0].source + " and the other tables" * (len(tables) > 1)
    every = list(dict.fromkeys(header for table in tables for header in table.headers))
    twins: list[Refusal] = [
        Unclear(f"{table.source}: {listed(found)} have the same name. Choose one.", role)
        for role, name in chosen_roles(columns).items()
        for table in tables
        if len(found := _find_all(table, name)) > 1
    ]
    return twins + [
        Unclear(
            f"{source}: {quoted(name)} was chosen, but there is no such column. "
            f"The columns are {listed(every)}.",
            kind,
        )
        for kind, name in named
        if not any(_find_all(table, name) for table in tables)
    ]


def _find_all(table: FileTable, name: str) -> list[str]:
    """Several, if the file gives that name to more than one column."""
    if found := _find(table, name):
        return [found]
    return [header for header in table.headers if folded(as_written(header)) == folded(name)]


def _find(table: FileTable, name: str | None) -> str | None:
    if not name or name in table.headers:
        return name or None
    for spelling in (folded, vocabulary.spelling_key, lambda h: folded(headers.system_name(h))):
        matches = [header for header in table.headers if spelling(header) == spelling(name)]
        if len(matches) == 1:
            return matches[0]
    return None
