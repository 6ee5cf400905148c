"""Draws the plots and the flow diagram as SVG, for a page or to stand alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import wrap

from adjudication.document.blocks import Chart, Flow
from adjudication.document.tables import Plot
from adjudication.exports.forest import Forest, forest
from adjudication.exports.line_chart import line_chart
from adjudication.exports.markup import NOT_IN_XML, Markup, element, together

_AXIS_MARGIN = 7  # percent of the width, left on each side for the end labels
_BOX, _LINE, _GAP, _WIDTH = 30, 20, 14, 540  # pixels
_GREY = "#526166"
_BORDER, _TITLE_LETTERS = 16, 66  # of a picture that is a file of its own
_SIMULATED = "A simulation. It is no evidence about any system."
_PLOT_WIDTH, _TALLEST = 110, 620  # points, on paper
_POINTS_A_PIXEL, _LARGE = 0.75, 0.89
_NAMESPACE = "http://www.w3.org/2000/svg"
# A generic family, or one that this machine lacks, would leave the text out.
_FONTS = "Liberation Sans, Arial, Helvetica, DejaVu Sans, Libertinus Serif"
# What report.css gives to the rows of a forest plot.
_PLOT_STYLE = """
text { fill: #526166; font-size: 10px; text-anchor: middle }
line { stroke: #0f5f6b } .grid { stroke: #d8dedd } .zero { stroke: #6b7a7e }
.span { stroke-width: 2.5; stroke-linecap: round }
.point { fill: #0f5f6b; stroke: #fff } .alone { fill: #fff; stroke: #0f5f6b; stroke-width: 2 }
"""


@dataclass(frozen=True)
class Picture:
    svg: str
    width: float  # in points
    height: float
    description: str


def strips(plot: Plot) -> Iterator[Markup]:
    """The axis, and then each row. The coordinates are percentages, so they take any size."""
    (low, _), *_, (high, _) = plot.ticks

    def x(value: float) -> str:
        return f"{_AXIS_MARGIN + (value - low) / (high - low) * (100 - 2 * _AXIS_MARGIN):.2f}%"

    yield together(*(element("text", label, x=x(at), y="65%") for at, label in plot.ticks))
    grid = [
        element("line", class_="grid" if at else "zero", x1=x(at), x2=x(at), y1=0, y2="100%")
        for at, _ in plot.ticks
    ]
    for point in plot.points:
        marks, look = [], "point" if point.interval else "point alone"
        if point.interval:
            start, end = map(x, point.interval)
            marks.append(element("line", class_="span", x1=start, x2=end, y1="50%", y2="50%"))
        if point.value is not None:
            marks.append(element("circle", class_=look, cx=x(point.value), cy="50%", r=4.5))
        yield together(*grid, *marks)


def strips_alone(plot: Plot) -> Iterator[Picture]:
    for row, strip in enumerate(strips(plot)):
        height = 21 if row else 12
        drawing = together(strip, element("style", _PLOT_STYLE))
        box = f"0 0 {_PLOT_WIDTH / _POINTS_A_PIXEL:.0f} {height / _POINTS_A_PIXEL:.0f}"
        yield _alone(drawing, box, _PLOT_WIDTH, height, "A plot of the figures in this table")


def figure(block: Flow | Chart) -> Markup:
    drawing, height, description = _drawn(block)
    box, sides = f"0 0 {_WIDTH} {height}", {"width": _WIDTH, "height": height}
    look = {"role": "img", "aria_label": description, "font_family": "sans-serif"}
    return element("svg", drawing, xmlns=_NAMESPACE, viewBox=box, **sides, **look)


def figure_alone(block: Flow | Chart | Forest) -> Picture:
    drawing, height, description = _drawn(block)
    scale = min(_LARGE if isinstance(block, Forest) else _POINTS_A_PIXEL, _TALLEST / height)
    return _alone(drawing, f"0 0 {_WIDTH} {height}", scale * _WIDTH, scale * height, description)


def figure_titled(block: Flow | Chart | Forest, *, simulated: bool) -> Picture:
    """For a file of its own, which will be seen without the report."""
    drawing, height, description = _drawn(block)
    title = wrap(NOT_IN_XML.sub("\ufffd", block.caption), _TITLE_LETTERS)
    lines = [(line, "#1c2a2e") for line in title] + [(_SIMULATED, "#a32020")] * simulated
    top = _BORDER + _LINE * len(lines) + _GAP // 2
    width, height = _WIDTH + 2 * _BORDER, top + height + _BORDER
    heading = (
        element("text", line, x=_BORDER, y=_BORDER + _GAP + _LINE * number, fill=colour)
        for number, (line, colour) in enumerate(lines)
    )
    whole = together(
        element("rect", width=width, height=height, fill="#fff"),
        element("g", *heading, font_size=14, font_weight="bold"),
        element("g", drawing, transform=f"translate({_BORDER} {top})"),
    )
    scale = min(_POINTS_A_PIXEL, _TALLEST / height)
    return _alone(whole, f"0 0 {width} {height}", scale * width, scale * height, description)


def _drawn(block: Flow | Chart | Forest) -> tuple[Markup, int, str]:
    if isinstance(block, Forest):
        return *forest(block, _WIDTH), block.caption
    if isinstance(block, Chart):
        return *line_chart(block, _WIDTH), block.caption
    told = (f"{label} (less: {'; '.join(left)})" if left else label for label, left in block.stages)
    return *_stages(block), f"Flow diagram. {'. '.join(told)}."


def _stages(diagram: Flow) -> tuple[Markup, int]:
    """The drawing, and its height."""
    shapes, top = [], 1
    for number, (label, left) in enumerate(diagram.stages, 1):
        bottom = top + _BOX
        side, side_height = bottom + _GAP // 2, _LINE * len(left) + 12 if left else 0
        shapes.append(_box(1, top, 260, _BOX, "#e5f1f2", "#0f5f6b"))
        shapes.append(element("text", label, x=131, y=top + 20, text_anchor="middle"))
        top = side + side_height + _GAP
        if number < len(diagram.stages):
            shapes.append(_arrow(f"M131 {bottom} V{top} m-4 -7 l4 7 l4 -7"))
        if left:
            shapes.append(_arrow(f"M131 {side + side_height // 2} H200 m-7 -4 l7 4 l-7 4"))
            shapes.append(_box(200, side, 339, side_height, "#fff", _GREY))
        for line, why in enumerate(left, 1):
            shapes.append(element("text", why, x=210, y=side + _LINE * line, font_size=13))
    return element("g", *shapes, font_size=14, fill="#1c2a2e"), bottom + 1


def _box(x: int, y: int, width: int, height: int, fill: str, stroke: str) -> Markup:
    return element("rect", x=x, y=y, width=width, height=height, rx=4, fill=fill, stroke=stroke)


def _arrow(path: str) -> Markup:
    return element("path", d=path, fill="none", stroke=_GREY)


def _alone(drawing: Markup, box: str, width: float, height: float, description: str) -> Picture:
    size = {"viewBox": box, "width": f"{width}pt", "height": f"{height}pt"}
    svg = element("svg", drawing, xmlns=_NAMESPACE, **size, font_family=_FONTS)
    return Picture(str(svg), width, height, description)
