"""Leaves out the rows that hold no ratings, and asks about those that may hold none."""

from collections.abc import Sequence
from dataclasses import replace

from annotate.errors import Refusal
from annotate.wording import counted
from cases.importing.ratings.asking import Ask, Offer
from cases.importing.ratings.columns import NAMES, RatingColumns
from cases.tables.margins import Margin, in_words, margins, without
from cases.tables.problems import quoted
from cases.tables.table import FileTable, Row, folded

_LIKE = {"units": "units or more of the header", "summary": "a summary of the other rows"}


def check_skipped(tables: Sequence[FileTable], columns: RatingColumns) -> None:
    for name in columns.skip_rows:
        if not any(_called(name, table) for table in tables):
            raise Refusal(
                f"{tables[0].source}: --skip-rows names {quoted(name)}, but no row has that "
                "number or label."
            )


def only_ratings(table: FileTable, columns: RatingColumns, alone: bool) -> FileTable:
    """A row of totals would pass for one more item or rater. `alone`: there is no other table."""
    for name in columns.skip_rows:
        if skipped := _called(name, table):
            which = skipped[0].place if len(skipped) == 1 else counted(len(skipped), "row")
            note = f"Passed over {which}, chosen as {quoted(name)}."
            gone = {*map(id, skipped)}
            rows = [row for row in table.rows if id(row) not in gone]
            table = replace(table, rows=rows, notes=(*table.notes, note))
    if not table.rows:
        raise Refusal(f"{table.source}: --skip-rows leaves no row.")
    kept = {id(row) for name in columns.keep_rows for row in _called(name, table)}
    found = [margin for margin in margins(table) if id(margin.row) not in kept]
    if doubt := next((margin for margin in found if not margin.is_sure), None):
        name = doubt.label or f"{table.source}, " * (not alone) + _number(doubt.row)
        raise Ask(
            f"{table.source}: {in_words([doubt])} looks like {_LIKE[doubt.kind]}.",
            Offer("If it holds no ratings", {"skip_rows": (*columns.skip_rows, name)}),
            *[Offer("If it holds ratings", {"keep_rows": (*columns.keep_rows, name)})]
            * _may_be_rated(doubt, table),
        )
    return without(table, found)


def _may_be_rated(doubt: Margin, table: FileTable) -> bool:
    """Without its item it would only be refused again."""
    first = table.headers[0]
    return doubt.kind == "summary" and (first in doubt.row.cells or not NAMES.role_of(first))


def _called(name: str, table: FileTable) -> list[Row]:
    """By its number, or by a label in the first column that has it."""
    place = name.removeprefix(f"{table.source}, ")
    if place.isdecimal():
        return [row for row in table.rows if _number(row) == place]
    for header in table.headers:
        if rows := [r for r in table.rows if folded(str(r.cells.get(header))) == folded(name)]:
            return rows
    return []


def _number(row: Row) -> str:
    return row.place.split()[1]
