"""Draws lines over two axes, with a legend below."""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle

from adjudication.document.blocks import Chart, Trace
from adjudication.exports.markup import Markup, element

_LEFT, _RIGHT, _TOP, _BOTTOM, _LINE = 52, 16, 10, 200, 19  # pixels
_INK, _GRID = "#1c2a2e", "#d8dedd"
# They stay apart for people who are colour-blind, and each has its own number as well.
_COLOURS = ("#0f5f6b", "#b34700", "#0060a8", "#8f4a7a", "#5c6b00", "#6b5b3e")
_LONGEST_LABEL = 70
_LEAST_GAP = 26  # between the labels of an axis

_Scale = Callable[[float], float]


def line_chart(chart: Chart, width: int) -> tuple[Markup, int]:
    """The drawing, and its height."""
    x, y = _scale(chart.x_ticks, _LEFT, width - _RIGHT), _scale(chart.y_ticks, _BOTTOM, _TOP)
    shapes, top = [*_axes(chart, x, y)], _BOTTOM + 56
    colours = cycle(_COLOURS)
    for number, trace in enumerate(chart.traces):
        colour = _INK if trace.is_boundary else next(colours)
        label = trace.label[:_LONGEST_LABEL] + "…" * (len(trace.label) > _LONGEST_LABEL)
        shapes += _trace(trace, [(x(a), y(b)) for a, b in trace.points], colour, number)
        shapes += _trace(trace, [(_LEFT + 12.0, top - 4.0)], colour, number)
        shapes.append(element("text", label, x=_LEFT + 34, y=top))
        top += _LINE
    return element("g", *shapes, font_size=13, fill=_INK), top - 8


def _scale(ticks: Sequence[tuple[float, str]], start: int, end: int) -> _Scale:
    low, high = ticks[0][0], ticks[-1][0]
    return lambda value: round(start + (value - low) / (high - low) * (end - start), 1)


def _axes(chart: Chart, x: _Scale, y: _Scale) -> Iterator[Markup]:
    right, middle, last = x(chart.x_ticks[-1][0]), (_TOP + _BOTTOM) // 2, 0.0
    for at, label in chart.y_ticks:
        yield element("path", d=f"M{_LEFT} {y(at)} H{right}", stroke=_GRID if at else "#6b7a7e")
        yield element("text", label, x=_LEFT - 8, y=round(y(at) + 4, 1), text_anchor="end")
    for at, label in chart.x_ticks:
        yield element("path", d=f"M{x(at)} {_TOP} V{_BOTTOM}", stroke=_GRID)
        if x(at) - last >= _LEAST_GAP:
            yield element("text", label, x=(last := x(at)), y=_BOTTOM + 17, text_anchor="middle")
    yield element("text", chart.across, x=(_LEFT + right) / 2, y=_BOTTOM + 34, text_anchor="middle")
    turned = f"translate(14 {middle}) rotate(-90)"
    yield element("text", chart.upward, transform=turned, text_anchor="middle")


def _trace(
    trace: Trace, points: Sequence[tuple[float, float]], colour: str, number: int
) -> Iterator[Markup]:
    path = " ".join(f"{x},{y}" for x, y in points)
    dashes = "5 4" * trace.is_boundary
    yield element(
        "polyline", points=path, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes
    )
    for x, y in points:
        if trace.is_boundary:
            yield element("path", d=f"M{x} {y} m-11 0 h22", stroke=colour, stroke_width=3)
        else:
            yield element("circle", cx=x, cy=y, r=7, fill=colour)
            at = {"x": x, "y": round(y + 3.5, 1)}
            yield element(
                "text", str(number), **at, fill="#fff", font_size=10, text_anchor="middle"
            )
