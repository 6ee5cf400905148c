"""An evaluation's tables of figures, in words."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import ceil, log10

from adjudication.document.blocks import Block, Blocks, Section, folded, note, paragraph
from adjudication.document.numbers import decimal, percent, points
from adjudication.document.tables import Column, Plot, numbers, table, texts
from adjudication.document.text import (
    Text,
    case_name,
    tally,
)
from adjudication.report.evaluations import figures
from adjudication.report.sections.estimates import Write, counted_share, estimate, plot
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share

# The tables that a paper needs, where that is not just the first.
_NEEDED = {"exam": "leaderboard|apart", "judges": r"(rates|agreement|corrected)_\d+"}
_IDLE_AT_ZERO = {"blank", "read", "unread", "missing", "unpriced", "too_few_runs", "others"}


def evaluation_section(evaluation: figures.Evaluation, *, in_brief: bool = False) -> Section:
    """In brief, the tables that a paper can do without are folded."""
    blocks: list[Block] = [paragraph(evaluation.lead)] if evaluation.lead else []
    needed = _NEEDED.get(evaluation.name)
    for place, each in enumerate(evaluation.tables):
        shown = _table(evaluation.title, each)
        is_needed = re.fullmatch(needed, each.name) if needed else not place
        blocks += shown if is_needed or not in_brief else folded(each.caption, shown)
    return Section(evaluation.name, evaluation.title, tuple(blocks))


def _table(title: str, source: figures.FigureTable) -> Blocks:
    name = f"{title}: {source.caption}"
    if not source.rows:
        yield paragraph(f"{source.caption}: no rating counts here.")
        return
    yield table(name, *_columns(source), caption=source.caption, style="stacks")
    if source.note:
        yield note(
            source.note,
            len(source.shown) < len(source.rows)
            and f"These are the first {source.most_shown} of {len(source.rows):,}; the JSON has "
            "them all.",
        )


def _columns(source: figures.FigureTable) -> Iterator[Column | Plot]:
    for column in source.columns:
        values = [row[column.name] for row in source.rows]
        estimates = [value for value in values if isinstance(value, Estimate)]
        write = {"percent": percent, "points": points}.get(column.shown_as) or amount_writer(
            estimates
        )
        cells = (_cell(value, column, write) for value in values[: source.most_shown])
        drawn = (texts if column.shown_as == "text" else numbers)(column.heading, cells)
        is_blank = all(value == "" for value in values)
        yield replace(drawn, idle=is_blank or (column.name in _IDLE_AT_ZERO and not any(values)))
        if column.plotted:
            top, of_shares = column.shown_as == "percent", column.shown_as != "decimal"
            whole = plot(estimates, 0, top, of_shares=of_shares)
            yield Plot(whole.ticks, whole.points[: source.most_shown])


def _cell(value: figures.Cell, column: figures.Column, write: Write) -> Text:
    if isinstance(value, str) and column.name in ("case", "question"):
        return case_name(value)
    if isinstance(value, float):
        return (
            percent(value) if column.shown_as == "percent" else decimal(value).removesuffix(".00")
        )
    if not isinstance(value, Estimate):
        return tally(value) if isinstance(value, int) else value
    if isinstance(value, Share) and column.shown_as in ("percent", "points"):
        return counted_share(value, write)
    return estimate(value, write)


def amount_writer(estimates: list[Estimate]) -> Write:
    """A cost may be a fraction of a cent, and tokens run to thousands."""
    largest = max((abs(figure.value or 0) for figure in estimates), default=0)
    places = min(1 + ceil(-log10(largest)), 6) if 1e-9 < largest < 0.01 else 2
    return partial(decimal, places=0 if largest >= 100 else places)
