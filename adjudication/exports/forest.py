"""Draws a table's plot whole, with its rows' names and figures."""

from dataclasses import dataclass

from adjudication.document.tables import Column, Plot, Table, naming
from adjudication.document.text import Styled, Text, plain
from adjudication.exports.markup import NOT_IN_XML, Markup, element

_ROW, _TOP, _MARGIN = 38, 20, 18  # pixels
_INK, _GREY, _GRID, _ACCENT = "#1c2a2e", "#526166", "#d8dedd", "#0f5f6b"
_LETTERS = 78  # that fit in a line


@dataclass(frozen=True)
class Forest:
    table: Table
    place: int  # of the plot among its columns

    @property
    def caption(self) -> str:
        return plain(self.table.caption) or self.table.name


def forest(drawn: Forest, width: int) -> tuple[Markup, int]:
    """The drawing, and its height. A name stands above its line, so that it may be long."""
    plot = drawn.table.columns[drawn.place]
    assert isinstance(plot, Plot)
    *before, figures = (c for c in drawn.table.columns[: drawn.place] if isinstance(c, Column))
    names = naming(before)
    (low, _), *_, (high, _) = plot.ticks
    bottom = _TOP + _ROW * len(plot.points)

    def x(value: float) -> float:
        return round(_MARGIN + (value - low) / (high - low) * (width - 2 * _MARGIN), 1)

    right: dict[str, str | float] = {"x": width - 1, "text_anchor": "end"}
    shapes = [element("text", _gist(plain(figures.heading)), y=13, fill=_GREY, **right)]
    for at, label in plot.ticks:
        shapes.append(
            element("text", label, x=x(at), y=bottom + 15, fill=_GREY, text_anchor="middle")
        )
    for row, point in enumerate(plot.points):
        top, figure = _TOP + _ROW * row, _gist(figures.cells[row].text)
        name, room = ", ".join(_gist(c.cells[row].text) for c in names), _LETTERS - len(figure)
        if len(name) > 2 * (half := max(room, 20) // 2):  # Models' names often differ at the end.
            name = f"{name[:half]}…{name[1 - half :]}"
        shapes.append(element("text", name, x=1, y=top + 14, font_weight="bold"))
        shapes.append(element("text", figure, y=top + 14, **right))
        line = top + 28
        shapes.append(element("path", d=f"M{x(low)} {line} H{x(high)}", stroke=_GRID))
        for at, _ in plot.ticks:
            shapes.append(
                element("path", d=f"M{x(at)} {line - 8} v16", stroke=_GRID if at else _GREY)
            )
        if point.interval:
            span = "M{0} {2} H{1}".format(*map(x, point.interval), line)
            shapes.append(element("path", d=span, stroke=_ACCENT, stroke_width=3))
        if point.value is not None:
            fill, at = _ACCENT if point.interval else "#fff", x(point.value)
            look: dict[str, str | float] = {"fill": fill, "stroke": _ACCENT, "stroke_width": 2}
            shapes.append(element("circle", cx=at, cy=line, r=4.5, **look))
    return element("g", *shapes, font_size=12.5, fill=_INK), bottom + 20


def _gist(text: Text) -> str:
    """Without the small print."""

    def said(part: Text) -> str:
        if not isinstance(part, Styled):
            return part
        return "" if part.look == "small" else "".join(map(said, part.parts))

    return " ".join(NOT_IN_XML.sub("\ufffd", said(text)).split())
