"""Estimates in words, and on an axis."""

import math
from collections.abc import Callable, Collection, Iterable

from adjudication.document.numbers import decimal, percent, with_minus
from adjudication.document.tables import Plot, Point
from adjudication.document.text import Styled, small, styled, tally_of, words
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share
from annotate.wording import counted

Write = Callable[[float], str]
_MOST_AXIS_STEPS = 5


def estimate(figure: Estimate, write: Write = decimal, unit: str = "") -> Styled:
    """The value and its interval, with the reason in place of whichever is missing."""
    if figure.value is None:
        return styled("absent", f"undefined: {NO_VALUE[figure.reason] if figure.reason else ''}")
    value = styled("value", write(figure.value))
    if figure.ci is None:
        why = NO_INTERVAL[figure.ci_reason] if figure.ci_reason else ""
        return words(value, unit, styled("absent", f"(no interval: {why})"))
    dropped = figure.dropped_replicates
    return words(
        value,
        unit,
        styled("interval", "({} to {})".format(*map(write, figure.ci))),
        dropped and styled("absent", f"({counted(dropped, 'undefined resample')} left out)"),
    )


def in_prose(figure: Estimate, write: Write = decimal, unit: str = "") -> Styled:
    """For a sentence of the first page, which leaves it to a table to say why there is no range."""
    if figure.value is not None and figure.ci is None:
        return words(styled("value", write(figure.value)), unit)
    return estimate(figure, write, unit)


def share(figure: Estimate) -> Styled:
    return estimate(figure, percent)


def counted_share(figure: Share, write: Write = percent) -> Styled:
    counts = figure.total and small(tally_of(figure.count, figure.total))
    return words(estimate(figure, write), counts)


def plot(figures: Iterable[Estimate], *included: float, of_shares: bool = False) -> Plot:
    """With round ticks that span the `included` values and every estimate."""
    points = tuple(Point(figure.value, figure.ci) for figure in figures)
    values = list(included)
    for point in points:
        values += [] if point.value is None else [point.value, *(point.interval or ())]
    return Plot(ticks_over(values, of_shares=of_shares), points)


def ticks_over(
    values: Collection[float], *, of_shares: bool = False
) -> tuple[tuple[float, str], ...]:
    low, high = round(min(values), 9), round(max(values), 9)
    least_step = (high - low or 1) / _MOST_AXIS_STEPS
    magnitude = 10.0 ** math.floor(math.log10(least_step))
    step = next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= least_step - 1e-9)
    first = math.floor(round(low / step, 9))
    last = max(math.ceil(round(high / step, 9)), first + 1)
    ticks = (round(index * step, 9) for index in range(first, last + 1))
    return tuple((at, f"{100 * at:zg}%" if of_shares else with_minus(f"{at:zg}")) for at in ticks)
