"""A table's columns, each with its use and a few cells, for the user to confirm."""

import json
from collections.abc import Sequence
from itertools import islice
from typing import Any

from cases.importing.choices import chosen_roles
from cases.importing.layout import MEANINGS, Layout
from cases.importing.preview import shortened
from cases.importing.remarks import remark_columns
from cases.importing.system_columns import Holds, judge_columns
from cases.material.answer_file import Columns
from cases.tables import headers
from cases.tables.table import Cell, FileTable

_SAMPLES = 2
_SAMPLE_CHARACTERS = 90
_COLUMNS = 1_200  # room for every system


def outline_of(
    table: FileTable, layout: Layout | None, choices: Columns, asks: str, systems: Sequence[str]
) -> dict[str, Any]:
    """A use is a role, "systems", "fields", "shown" or "ignored"; or "", where it is unclear.

    `asks` is the choice that the user is asked for, if any. `systems` are the study's.
    """
    uses = _uses(layout) if layout else _likely_uses(table, choices, systems)
    columns = [
        {"header": header, "use": uses.get(header, ""), "samples": _samples(table, header)}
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
        **dict.fromkeys(layout.shown, "shown"),
        **dict.fromkeys(layout.systems, "systems"),
        **layout.measures,
        **{header: role for role, header in layout.roles.items()},
    }


def _likely_uses(table: FileTable, choices: Columns, systems: Sequence[str]) -> dict[str, str]:
    uses: dict[str, str] = {header: role for role, header in table.roles.items()}
    for kind in ("systems", "fields", "shown", "ignored"):
        uses |= dict.fromkeys(getattr(choices, kind), kind)
    uses |= {header: role for role, header in chosen_roles(choices).items()}
    for role in MEANINGS:
        best = headers.best_for(role, (h for h in table.headers if h not in uses))
        if len(best) == 1 and role not in uses.values():
            uses[best[0]] = role
    rest = [header for header in table.headers[:_COLUMNS] if header not in uses]
    holds = judge_columns(table, rest)
    for header in rest:
        if header not in holds:
            uses[header] = "ignored"
        elif holds[header] is Holds.FACTS:
            uses[header] = "fields"
        elif holds[header] is Holds.ANSWERS and "question" in uses.values():
            uses[header] = "systems"
    answers = [header for header, use in uses.items() if use == "systems"]
    for header in set(remark_columns(table, answers, systems)) - set(choices.systems):
        del uses[header]
    if "systems" in uses.values() and not choices.answer:
        # Beside systems, an "answer" may be one more, or the reference.
        return {header: use for header, use in uses.items() if use not in ("answer", "system")}
    return uses


def _samples(table: FileTable, header: str) -> list[str]:
    cells = (row.cells[header] for row in table.rows if header in row.cells)
    return list(dict.fromkeys(_start_of(cell) for cell in islice(cells, 10)))[:_SAMPLES]


def _start_of(cell: Cell) -> str:
    text = cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
    return shortened(text, _SAMPLE_CHARACTERS)
