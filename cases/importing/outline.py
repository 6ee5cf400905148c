"""A table's columns, each with its use and a few cells, and the choices that changed uses make."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases.importing.chart_columns import chart_columns
from cases.importing.choices import CHOOSABLE, LISTS, chosen_roles
from cases.importing.layout import MEANINGS, Layout
from cases.importing.preview import shortened
from cases.importing.remarks import remark_columns
from cases.importing.system_columns import Holds, judge_columns
from cases.material.answer_file import Columns
from cases.tables import headers
from cases.tables.headers import role_of
from cases.tables.problems import listed
from cases.tables.table import Cell, FileTable

_SAMPLES = 4
_SAMPLE_CHARACTERS = 90
_COLUMNS = 1_200  # room for every system
Outlines = Sequence[Mapping[str, Any]]  # as `outline_of` gives them


def outline_of(
    table: FileTable, layout: Layout | None, choices: Columns, asks: str, systems: Sequence[str]
) -> dict[str, Any]:
    """A use is a role, "systems", "fields", "shown", "reference", "chart", "ignored" or "".

    `asks` is the choice that the user is asked for, if any. `systems` are the study's.
    """
    uses = _uses(layout) if layout else _likely_uses(table, choices, systems)
    columns = [
        {"header": header, "use": uses.get(header, ""), "samples": first_cells(table, header)}
        for header in table.headers[:_COLUMNS]
    ]
    return {
        "source": shortened(table.source),
        "rows": len(table.rows),
        "settled": bool(layout),
        "asks": asks,
        "columns": columns,
    }


def _uses(layout: Layout) -> dict[str, str]:
    return {
        **dict.fromkeys(layout.ignored, "ignored"),
        **dict.fromkeys((*layout.fields, layout.patient), "fields"),
        **{header: name for header, name in layout.fields.items() if name == "reference"},
        **dict.fromkeys(layout.shown, "shown"),
        **dict.fromkeys(layout.systems, "systems"),
        **layout.measures,
        **dict.fromkeys(layout.chart, "chart"),
        **{header: role for role, header in layout.roles.items()},
    }


def _likely_uses(table: FileTable, choices: Columns, systems: Sequence[str]) -> dict[str, str]:
    uses: dict[str, str] = {header: role for role, header in table.roles.items()}
    for kind in ("systems", "fields", "shown", "ignored"):
        uses |= dict.fromkeys(getattr(choices, kind), kind)
    uses |= {header: role for role, header in chosen_roles(choices).items()}
    if choices.reference:
        uses[choices.reference] = "reference"
    for role in MEANINGS:
        best = headers.best_for(role, (h for h in table.headers if h not in uses))
        if len(best) == 1 and role not in uses.values():
            uses[best[0]] = role
    uses |= dict.fromkeys(chart_columns(h for h in table.headers if h not in uses), "chart")
    rest = [header for header in table.headers[:_COLUMNS] if header not in uses]
    holds = judge_columns(table, rest)
    for header in rest:
        if header not in holds:
            uses[header] = "ignored"
        elif holds[header] is Holds.FACTS:
            is_reference = headers.known_field(header) == "reference" and not choices.reference
            uses[header] = "reference" if is_reference else "fields"
        elif holds[header] is Holds.ANSWERS and "question" in uses.values():
            uses[header] = "systems"
    answers = [header for header, use in uses.items() if use == "systems"]
    for header in set(remark_columns(table, answers, systems)) - set(choices.systems):
        del uses[header]
    if "systems" in uses.values() and not choices.answer:
        # Beside systems, an "answer" may be one more, or the reference.
        return {header: use for header, use in uses.items() if use not in ("answer", "system")}
    return uses


def first_cells(table: FileTable, header: str) -> list[str]:
    return [_start_of(row.cells.get(header, "")) for row in table.rows[:_SAMPLES]]


def _start_of(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return shortened(text, _SAMPLE_CHARACTERS)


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
    named: set[str | None] = {h for kind in LISTS for h in getattr(earlier, kind)}
    named |= {*chosen_roles(earlier).values()}
    picks_systems = any(uses[header] == "systems" for header in changed)
    for table in tables:
        headers = {column["header"] for column in table["columns"]}
        if table["settled"]:
            named |= {header for header in headers if uses.get(header) == "systems"}
        elif picks_systems or asks_about_every_column(table):
            named |= headers
    named |= {*changed, earlier.reference}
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
    if len(references := [header for header, use in chosen.items() if use == "reference"]) > 1:
        raise Refusal(f"Only one of {listed(references)} can be the reference answer.")
    choices["reference"] = next(iter(references), None)
    return replace(earlier, **choices, questions_only=False)
