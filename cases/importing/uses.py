"""From a use for each column, as a page asks for it, to the choices that the import takes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases.importing.choices import CHOOSABLE, LISTS, chosen_roles
from cases.importing.layout import MEANINGS
from cases.material.answer_file import Columns
from cases.tables.headers import role_of
from cases.tables.problems import listed

Outlines = Sequence[Mapping[str, Any]]  # as `outline_of` gives them


def columns_in(tables: Outlines) -> list[dict[str, Any]]:
    """Each header once, with its use in the first table that does not ignore it."""
    found: dict[str, dict[str, Any]] = {}
    for table in tables:
        for column in table["columns"]:
            if found.setdefault(column["header"], column)["use"] == "ignored":
                found[column["header"]] = column
    return list(found.values())


def asks_about_every_column(table: Mapping[str, Any]) -> bool:
    """Otherwise the reading stopped, at the question for instance, before it came to the rest."""
    return table.get("asks") in ("systems", "ignored")


def with_uses(earlier: Columns, tables: Outlines, uses: Mapping[str, str]) -> Columns:
    """What was left alone stays a matter for each table. Once asked for, no use means ignored."""
    shown = {column["header"]: column["use"] for column in columns_in(tables)}
    changed = {header for header, use in uses.items() if use != shown.get(header)}
    named = {*chosen_roles(earlier).values(), *(h for k in LISTS for h in getattr(earlier, k))}
    picks_systems = any(uses[header] == "systems" for header in changed)
    for table in tables:
        headers = {column["header"] for column in table["columns"]}
        if table["settled"]:
            named |= {header for header in headers if uses.get(header) == "systems"}
        elif picks_systems or asks_about_every_column(table):
            named |= headers
    named |= changed
    chosen = {header: use or "ignored" for header, use in uses.items() if header in named}
    choices: dict[str, Any] = {
        kind: tuple(header for header, use in chosen.items() if use == kind) for kind in LISTS
    }
    for role in CHOOSABLE:
        for table in tables:
            rivals = [c["header"] for c in table["columns"] if uses.get(c["header"]) == role]
            if len(rivals) > 1:
                raise Refusal(f"Only one of {listed(rivals)} can be the {MEANINGS[role]}.")
        given = [header for header, use in chosen.items() if use == role]
        unknown = [header for header in given if role_of(header) != role]
        if len(unknown) > 1:
            raise Refusal(
                f"The {MEANINGS[role]} is under {listed(unknown)} in different files. "
                "Give it one header in all, or import the files one at a time."
            )
        choices[role] = next(iter(unknown or given), None)
    return replace(earlier, **choices, questions_only=False)
