"""Formats the report's numbers and places them on an axis. Nothing here computes a statistic."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any, Literal

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from adjudication.report import Report
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.snapshot.tables import Option, QuestionRow, StudyFacts
from adjudication.stats.estimate import Estimate
from adjudication.stats.safety import rounded_up
from annotate.wording import counted, money

register = template.Library()

# "points" is a difference between two percentages.
Format = Literal["decimal", "percent", "points"]

_MOST_AXIS_STEPS = 5
_AXIS_MARGIN = 7  # percent of the width, left on each side for the end labels


@register.filter
def count(number: int) -> str:
    return f"{number:,}"


register.filter(counted)
register.filter(money)


@register.filter
def any_with(rows: Iterable[object], field: str) -> bool:
    return any(map(attrgetter(field), rows))


@register.filter
def decimal(value: float, places: int = 2) -> str:
    return _with_minus(f"{value:z.{places}f}")


@register.filter
def places(question: QuestionRow) -> int:
    """Enough decimals to show a hundredth of a number's range."""
    low, high = question.limits or (0, 1)
    return max(2, 2 - math.floor(round(math.log10(high - low), 9)))


@register.filter
def limit(value: float) -> str:
    """As the form declares it."""
    return _with_minus(f"{value:z,.15g}")


@register.filter
def has_mean(question: QuestionRow) -> bool:
    return question.type in ("scale", "number")


@register.filter
def percent(share: float) -> str:
    """Never rounds to "none" or "all" a share that is neither."""
    if 1e-9 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-9:
        return ">99.9%"
    return f"{share:z.0%}" if round(share, 9) in (0, 1) else f"{share:.1%}"


@register.filter
def bound(share: float) -> str:
    return percent(rounded_up(share))


@register.filter
def rated_unit(question: QuestionRow, study: StudyFacts) -> str:
    """What a question's figures count. An item that shows a pair holds two rated answers."""
    if question.per_criterion:
        return "rated step" if question.per_step else "rated criterion"
    return "rated answer" if question.about == "answer" and study.kind == "pairwise" else "item"


@register.filter
def versions(question: QuestionRow, report: Report) -> str:
    """What follows a question's label in a study whose form has more than one version."""
    if len(report.form_versions) < 2:
        return ""
    *earlier, last = map(str, question.form_versions)
    if not earlier:
        return f" (form version {last})"
    return f" (form versions {', '.join(earlier)} and {last}, pooled)"


@register.filter
def whole_percent(share: float) -> str:
    """For small counts. Like `percent`, it never rounds to "none" or "all"."""
    return percent(share) if not 0.01 <= share <= 0.99 else f"{share:.0%}"


@register.filter
def signed(share: float) -> str:
    """A change, in hundredths."""
    hundredths = round(100 * share)
    return _with_minus(f"{hundredths:+}") if hundredths else "0"


@register.filter
def label_at(options: Sequence[Option], index: int) -> str:
    return options[index].label


@register.filter
def points(difference: float) -> str:
    return _with_minus(f"{100 * difference:z.1f}")


@register.filter
def p_value(p: float) -> str:
    if p < 0.001:
        return "<0.001"
    # Rounded to 0.050, this would read as significant.
    return ">0.050" if 0.05 < p < 0.0505 else f"{p:.3f}"


@register.filter
def rank(interval: tuple[int, int] | None) -> str:
    if interval is None:
        return "not ranked"
    best, worst = interval
    return str(best) if best == worst else f"{best} to {worst}"


@register.simple_tag
def estimate(figure: Estimate, shown_as: Format = "decimal", places: int = 2) -> SafeString:
    """The value and its interval, with the reason in place of whichever is missing."""
    if figure.value is None:
        why = NO_VALUE[figure.reason] if figure.reason else ""
        return format_html('<span class="absent">undefined: {}</span>', why)
    write = {"percent": percent, "points": points}.get(shown_as, partial(decimal, places=places))
    value = format_html('<span class="value">{}</span>', write(figure.value))
    if figure.ci is None:
        why = NO_INTERVAL[figure.ci_reason] if figure.ci_reason else ""
        return format_html('{} <span class="absent">(no interval: {})</span>', value, why)
    shown = format_html(
        '{} <span class="interval">({} to {})</span>', value, *map(write, figure.ci)
    )
    if figure.dropped_replicates:
        dropped = counted(figure.dropped_replicates, "undefined resample")
        return format_html('{} <span class="absent">({} left out)</span>', shown, dropped)
    return shown


@dataclass(frozen=True)
class Axis:
    ticks: tuple[float, ...]
    shown_as: Format

    def place(self, value: float) -> str:
        along = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return f"{_AXIS_MARGIN + along * (100 - 2 * _AXIS_MARGIN):.2f}%"


@register.simple_tag
def axis_for(
    rows: Iterable[object], field: str, *included: float, shown_as: Format = "decimal"
) -> Axis:
    """Round ticks that span the `included` values and each row's estimate at `field`."""
    values = list(included)
    for figure in map(attrgetter(field), rows):
        values += [] if figure.value is None else [figure.value, *(figure.ci or ())]
    low, high = round(min(values), 9), round(max(values), 9)
    least_step = (high - low or 1) / _MOST_AXIS_STEPS
    magnitude = 10.0 ** math.floor(math.log10(least_step))
    step = next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= least_step - 1e-9)
    first = math.floor(round(low / step, 9))
    last = max(math.ceil(round(high / step, 9)), first + 1)
    return Axis(tuple(round(index * step, 9) for index in range(first, last + 1)), shown_as)


@register.simple_tag
def axis_for_scale(rows: Iterable[object], question: QuestionRow) -> Axis:
    """An axis for each row's `score` that spans the whole declared scale."""
    ends = question.limits or [float(option.value) for option in question.options]
    return axis_for(rows, "score", *ends)


@register.inclusion_tag("report/interval_plot.html")
def interval_plot(figure: Estimate, axis: Axis) -> dict[str, Any]:
    return {
        "grid": [{"x": axis.place(tick), "zero": tick == 0} for tick in axis.ticks],
        "point": None if figure.value is None else axis.place(figure.value),
        "ends": figure.ci and [axis.place(end) for end in figure.ci],
    }


@register.inclusion_tag("report/axis.html")
def axis_labels(axis: Axis) -> dict[str, Any]:
    def label(tick: float) -> str:
        return f"{100 * tick:zg}%" if axis.shown_as == "percent" else _with_minus(f"{tick:zg}")

    return {"ticks": [{"x": axis.place(tick), "label": label(tick)} for tick in axis.ticks]}


def _with_minus(number: str) -> str:
    return number.replace("-", "−")
