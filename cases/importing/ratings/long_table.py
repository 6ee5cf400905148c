"""Stacks tables of any shape into one with a rating in each row, and a column for each role."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from annotate.errors import Refusal
from cases.importing.ratings import clues, surveys
from cases.importing.ratings.columns import RatingColumns
from cases.importing.ratings.identifiers import Wanted
from cases.importing.ratings.packed import is_packed, unpacked
from cases.importing.ratings.plans import Plan
from cases.importing.ratings.reading import TableReading, table_reading
from cases.importing.ratings.sample import Sample
from cases.tables import limits
from cases.tables.cells import is_placeholder
from cases.tables.problems import quoted
from cases.tables.table import Cell, FileTable, Row
from cases.tables.vocabulary import spelling_key

_CODE = re.compile(r"[Qq]\d+(?=\s*[:.)]\s)")
_VERSUS = re.compile(r"(?:(.+?)\s*(?::|\s[-–|]\s)\s*)?(.+?)\s+(?:vs\.?|versus)\s+(.+?)\??", re.I)


def one_wording(plans: list[Plan]) -> list[Plan]:
    """In their own files, raters may head one question "Q1" and "Q1: Is it safe?"."""
    if len(plans) < 2 or not all("rater" in plan.named for plan in plans):
        return plans
    if all(len(plan.rated) == 1 and plan.each_header in ((), ("question",)) for plan in plans):
        headers = [header for plan in plans for header in plan.rated]
        if len({*headers}) > 1 and len({*filter(None, map(clues.asked, headers))}) < 2:
            return [replace(p, rated=dict.fromkeys(p.rated, ()), each_header=()) for p in plans]
    first: dict[str, tuple[str, ...]] = {}

    def worded(plan: Plan) -> Plan:
        keys = [spelling_key(code[0] if (code := _CODE.match(h)) else h) for h in plan.rated]
        if plan.each_header != ("question",) or len({*keys}) < len(keys):
            return plan
        rated = zip(keys, plan.rated, strict=True)
        return replace(plan, rated={h: first.setdefault(key, (h,)) for key, h in rated})

    return [*map(worded, plans)]


def long_table(plans: list[Plan], wanted: Wanted) -> tuple[FileTable, RatingColumns]:
    if sum(len(row.cells) for plan in plans for row in plan.table.rows) > limits.CELLS:
        raise Refusal(f"Together, the tables are over the limit of {limits.CELLS:,} cells.")
    rows = [row for plan in plans for row in _rows(plan, wanted, several=len(plans) > 1)]
    sources = [plan.table.source for plan in plans]
    source = sources[0] if len(plans) == 1 else f"{sources[0]} and {len(plans) - 1:,} more"
    if not rows:
        raise Refusal(f"{source}: there are no {wanted.what}.")
    given = (role for plan in plans for role in plan.ids)
    headers = dict.fromkeys([*given, *(role for row in rows for role in row.cells)])
    asked = {str(row.cells.get("question")) for row in rows} if wanted.questions else set()
    if len(asked) == 1 and spelling_key(asked.pop()) not in wanted.question_keys:
        headers.pop("question", None)  # The form's only question, in other words.
    item = tuple(sorted(role for role in headers if role.startswith("item")))
    named = {role: role for role in headers if role not in item}
    if wanted.item == "item":
        if named.pop("system", None):
            named = {"case": item[0]} | named if len(item) == 1 else named
            item = (*(item or ["case"] * ("case" in headers)), "system")
        is_within = "item" not in item or any("item" in plan.each_header for plan in plans)
        if item and "case" in headers and "case" not in item and is_within:
            item = ("case", *item)
    return FileTable(source, tuple(headers), rows), RatingColumns(item, named=named)


def _rows(plan: Plan, wanted: Wanted, several: bool) -> Iterator[Row]:
    table = plan.table
    own_name = {"item": wanted.item, "question": wanted.question}
    everywhere = {own_name.get(role, role): name for role, (_, name) in plan.named.items()}
    said = {
        header: _with_systems(
            {own_name.get(r, r): part for r, part in zip(plan.each_header, parts, strict=True)},
            wanted,
        )
        for header, parts in plan.rated.items()
    }
    packed = _is_packed(plan)
    boxes = {header for header in said if surveys.is_checkbox(header)}
    before = f"{table.source}, " * several
    for row in table.rows:
        filled = [header for header in said if header in row.cells]
        # REDCap writes 0 for the boxes of a form that nobody has filled in.
        if len(boxes) < len(said) and all(h in boxes and row.cells[h] == "0" for h in filled):
            continue
        ids = {role: row.cells[h] for role, h in plan.ids.items() if h in row.cells}
        if plan.each_row:
            ids[plan.each_row] = before + row.place
        ids = _merged(everywhere, ids, wanted)
        for header in filled:
            place = (
                f"{before}{row.place}, column {quoted(header)}"
                if said[header]
                else before + row.place
            )
            cells, cell = _merged(ids, said[header], wanted), row.cells[header]
            if not packed:
                cells[wanted.value] = cell
                yield Row(place, cells)
            if not packed or is_placeholder(str(cell)):
                continue
            if not (pairs := unpacked(str(cell), least=1)):
                raise Refusal(
                    f"{table.source}, {row.place}, column {quoted(header)}: other cells hold "
                    f'several ratings, as in "Accuracy: 4; Clarity: 5", but {quoted(str(cell))} '
                    "does not. Write it as they are."
                )
            for question, value in pairs:
                yield Row(
                    place, _merged(cells, {wanted.question: question, wanted.value: value}, wanted)
                )


def _is_packed(plan: Plan) -> bool:
    sample = Sample(plan.table)
    cells = [cell for header in plan.rated for cell in sample.cells(header)]
    return 2 * sum(map(is_packed, cells)) > len(cells)


def _merged(
    outer: Mapping[str, Cell], inner: Mapping[str, Cell], wanted: Wanted
) -> dict[str, Cell]:
    """A sheet and a header may each name a part of the question, or of the item."""
    both = {**outer, **inner}
    if len(both) < len(outer) + len(inner):
        for role in outer.keys() & inner.keys() - {"rater"}:
            both[role] = f"{outer[role]}: {inner[role]}"
    return both


def _with_systems(said: dict[str, str], wanted: Wanted) -> dict[str, str]:
    """A column of votes may be headed "Case 1: Aster vs Birch"."""
    if "system_a" in wanted.vocabulary.roles:
        for role, text in said.items():
            if role != "rater" and (pair := _VERSUS.fullmatch(text)):
                rest = {r: part for r, part in said.items() if r != role}
                rest |= {role: pair[1] or text} if pair[1] or role == wanted.item else {}
                return rest | {"system_a": pair[2], "system_b": pair[3]}
    return said


def plan_reading(plan: Plan) -> TableReading:
    roles = {header: role.partition(" ")[0] for role, header in plan.ids.items()}
    otherwise = {role: f"the {what}’s name" for role, (what, _) in plan.named.items()}
    otherwise |= {plan.each_row: "each row"} if plan.each_row else {}
    otherwise |= {"question": "each label inside a cell"} if _is_packed(plan) else {}
    found = table_reading(plan.table, roles | dict.fromkeys(plan.rated, "rating"), **otherwise)
    example = next(iter(plan.rated.values()), ()) if plan.each_header[1:] else ()
    return replace(found, each_header=plan.each_header, first_header=example)
