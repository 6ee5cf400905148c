"""Taking out of a document what would only get in a reader's way. The workbook keeps it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from adjudication.document.blocks import Block, Blocks, Fold, Section, note
from adjudication.document.tables import Column, Plot, Table
from adjudication.document.text import Styled, Text, plain

_NO_INTERVAL = "(no interval: "


def tidied(blocks: Blocks) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Section() | Fold():
                yield replace(block, blocks=tuple(tidied(block.blocks)))
            case Table():
                yield from _tidied_table(block)
            case _:
                yield block


def without_supplement(blocks: Blocks) -> Iterator[Block]:
    """What a page shows before anything is unfolded."""
    for block in blocks:
        if not isinstance(block, Section | Fold):
            yield block
        elif block.is_open:
            yield replace(block, blocks=tuple(without_supplement(block.blocks)))


def _tidied_table(table: Table) -> Blocks:
    columns = [c for c in table.columns if isinstance(c, Plot) or not c.idle]
    cells = (cell for column in columns if isinstance(column, Column) for cell in column.cells)
    reasons = Counter(reason for cell in cells for reason in _reasons(cell.text))
    reason, times = max(reasons.items(), key=lambda each: each[1], default=("", 0))
    if times < 2:
        yield replace(table, columns=tuple(columns))
        return
    for place, column in enumerate(columns):
        if isinstance(column, Column):
            shorter = (replace(cell, text=_without(cell.text, reason)) for cell in column.cells)
            columns[place] = replace(column, cells=tuple(shorter))
    yield replace(table, columns=tuple(columns))
    yield note(f"Where an estimate above stands alone, it has {reason[1:-1]}.")


def _reasons(text: Text) -> Iterator[str]:
    if isinstance(text, Styled):
        if text.look == "absent" and plain(text).startswith(_NO_INTERVAL):
            yield plain(text)
        for part in text.parts:
            yield from _reasons(part)


def _without(text: Text, reason: str) -> Text:
    if isinstance(text, str):
        return text
    if text.look == "absent" and plain(text) == reason:
        return ""
    return replace(text, parts=tuple(_without(part, reason) for part in text.parts))
