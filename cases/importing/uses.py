"""From a use for each column, as a page asks for it, to the choices that the import takes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotate.errors import Refusal
from cases.importing.answer_file import Columns
from cases.importing.choices import CHOOSABLE, LISTS, chosen_roles
from cases.importing.headers import role_of
from cases.importing.layout import MEANINGS
from cases.importing.problems import listed

Outlines = Sequence[Mapping[str, Any]]  # as `outline_of` gives them


def columns_in(tables: Outlines) -> list[dict[str, Any]]:
    """Each header once, with its use in the first table that does not ignore it."""
    found: dict[str, dict[str, Any]] = {}
    for table in tables:
        for column in table["columns"]:
            if found.setdefault(column["header"], column)["use"] == "ignored":
                found[column["header"]] = column
    return list(found.values())


def with_uses(earlier: Columns, tables: Outlines, uses: Mapping[str, str]) -> Columns:
    """What was recognised and left alone stays a matter for each table. No use means ignored."""
    shown = {column["header"]: column["use"] for column in columns_in(tables)}
    named = {*chosen_roles(earlier).values(), *(h for k in LISTS for h in getattr(earlier, k))}
    named |= {c["header"] for table in tables if not table["settled"] for c in table["columns"]}
    chosen = {
        header: use or "ignored"
        for header, use in uses.items()
        if header in named or use != shown.get(header) or use == "systems"
    }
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
