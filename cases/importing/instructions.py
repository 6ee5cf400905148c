"""Alpaca's layout, in which a system is given an `instruction` and then an `input`."""

from dataclasses import replace

from cases.material.answer_file import Columns
from cases.tables.headers import best_for
from cases.tables.problems import quoted
from cases.tables.table import FileTable, Row, folded

WHOLE = "instruction and input"


def with_whole_questions(table: FileTable, columns: Columns) -> FileTable:
    """Either alone would show reviewers a part of what was asked."""
    spelt = {folded(header): header for header in table.headers}
    if table.roles or WHOLE in spelt or not spelt.keys() >= {"instruction", "input"}:
        return table
    parts = spelt["instruction"], spelt["input"]
    is_text = all(isinstance(cell, str) for part in parts for cell in table.column(part))
    is_asked = {*best_for("question", table.headers)} <= {*parts}
    if not (is_text and is_asked and table.column(parts[1])):
        return table

    def joined(row: Row) -> Row:
        whole = "\n\n".join(filter(_says_something, (str(row.cells.get(p, "")) for p in parts)))
        return Row(row.place, row.cells | {WHOLE: whole}) if whole else row

    table = replace(table, headers=(*table.headers, WHOLE), rows=[*map(joined, table.rows)])
    chosen = {*map(folded, (*columns.shown, *columns.fields, *columns.ignored))}
    if not chosen.isdisjoint(("instruction", "input")):
        return replace(table, spare=(*table.spare, WHOLE))
    notes = (*table.notes, f"The column {quoted(WHOLE)} joins those two.")
    spare = (*table.spare, *parts, WHOLE)
    return replace(table, roles={"question": WHOLE}, spare=spare, notes=notes)


def _says_something(text: str) -> bool:
    return folded(text).strip("<>").replace(" ", "") not in ("", "noinput")
