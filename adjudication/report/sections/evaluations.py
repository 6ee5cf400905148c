"""An evaluation's tables of figures, in words."""

from collections.abc import Iterator
from functools import partial
from math import ceil, log10

from adjudication.document.blocks import Blocks, Section, note, paragraph
from adjudication.document.numbers import count, decimal, percent, points
from adjudication.document.tables import Column, Plot, numbers, table, texts
from adjudication.document.text import Text
from adjudication.report.evaluations import figures
from adjudication.report.sections.estimates import Write, counted_share, estimate, plot
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share


def evaluation_section(evaluation: figures.Evaluation) -> Section:
    return Section(evaluation.name, evaluation.title, tuple(_blocks(evaluation)))


def _blocks(evaluation: figures.Evaluation) -> Blocks:
    if evaluation.lead:
        yield paragraph(evaluation.lead)
    for each in evaluation.tables:
        name = f"{evaluation.title}: {each.caption}"
        yield table(name, *_columns(each), caption=each.caption, style="stacks")
        if not each.rows:
            yield paragraph("No rating counts here.")
        elif each.note:
            yield note(
                each.note,
                len(each.shown) < len(each.rows)
                and f"These are the first {each.most_shown} of {len(each.rows):,}; the JSON has "
                "them all.",
            )


def _columns(source: figures.FigureTable) -> Iterator[Column | Plot]:
    for column in source.columns:
        values = [row[column.name] for row in source.rows]
        estimates = [value for value in values if isinstance(value, Estimate)]
        write = {"percent": percent, "points": points}.get(column.shown_as) or _writer(estimates)
        cells = (_cell(value, column, write) for value in values[: source.most_shown])
        yield (texts if column.shown_as == "text" else numbers)(column.heading, cells)
        if column.plotted:
            top, of_shares = column.shown_as == "percent", column.shown_as != "decimal"
            drawn = plot(estimates, 0, top, of_shares=of_shares)
            yield Plot(drawn.ticks, drawn.points[: source.most_shown])


def _cell(value: figures.Cell, column: figures.Column, write: Write) -> Text:
    if isinstance(value, float):
        return (
            percent(value) if column.shown_as == "percent" else decimal(value).removesuffix(".00")
        )
    if not isinstance(value, Estimate):
        return count(value) if isinstance(value, int) else value
    if isinstance(value, Share) and column.shown_as in ("percent", "points"):
        return counted_share(value, write)
    return estimate(value, write)


def _writer(estimates: list[Estimate]) -> Write:
    """A cost may be a fraction of a cent, and tokens run to thousands."""
    largest = max((abs(figure.value or 0) for figure in estimates), default=0)
    places = min(1 + ceil(-log10(largest)), 6) if 1e-9 < largest < 0.01 else 2
    return partial(decimal, places=0 if largest >= 100 else places)
