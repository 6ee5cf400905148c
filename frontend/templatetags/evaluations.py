"""Showing the tables of `adjudication.report.evaluations`."""

from math import ceil, log10
from types import SimpleNamespace

from django import template
from django.utils.html import format_html

from adjudication.report.evaluations.figures import Cell, Column, FigureTable
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share
from frontend.templatetags.figures import Axis, Format, axis_for, count, decimal, estimate, percent

register = template.Library()


@register.filter
def under(row: dict[str, Cell], column: Column) -> Cell:
    return row[column.name]


@register.simple_tag
def axis_of(table: FigureTable) -> Axis | None:
    for column in table.columns:
        if column.plotted:
            rows = [SimpleNamespace(figure=row[column.name]) for row in table.rows]
            shown_as: Format = "decimal" if column.shown_as == "decimal" else "percent"
            return axis_for(rows, "figure", 0, column.shown_as == "percent", shown_as=shown_as)
    return None


@register.simple_tag
def cell(table: FigureTable, row: dict[str, Cell], column: Column) -> str:
    value = row[column.name]
    if isinstance(value, float):
        is_share = column.shown_as == "percent"
        return percent(value) if is_share else decimal(value).removesuffix(".00")
    if not isinstance(value, Estimate):
        return count(value) if isinstance(value, int) else value
    if column.shown_as != "percent" and column.shown_as != "points":
        return estimate(value, places=_places(table, column))
    shown = estimate(value, column.shown_as)
    if isinstance(value, Share) and value.total:
        return format_html(
            "{} <small>{} of {}</small>", shown, count(value.count), count(value.total)
        )
    return shown


def _places(table: FigureTable, column: Column) -> int:
    """A cost may be a fraction of a cent, and tokens run to thousands."""
    figures = (row[column.name] for row in table.rows)
    largest = max((abs(f.value or 0) for f in figures if isinstance(f, Estimate)), default=0)
    if largest >= 100:
        return 0
    return min(1 + ceil(-log10(largest)), 6) if 1e-9 < largest < 0.01 else 2
