"""Makes an SVG from the report's HTML stand alone."""

import html
import re
from xml.etree import ElementTree

from adjudication.exports.blocks import Picture

PLOT_WIDTH = 110  # points
_POINTS_A_PIXEL = 0.75
_LARGEST = (480, 620)  # points, on a page
_NAMESPACE = "http://www.w3.org/2000/svg"
_FONTS = "Liberation Sans, Arial, Helvetica, DejaVu Sans, Libertinus Serif"
# What report.css gives to the rows of a forest plot.
_PLOT_STYLE = """
text { fill: #526166; font-size: 10px; text-anchor: middle }
line { stroke: #0f5f6b } .grid { stroke: #d8dedd } .zero { stroke: #6b7a7e }
.span { stroke-width: 2.5; stroke-linecap: round }
.point { fill: #0f5f6b; stroke: #fff } .alone { fill: #fff; stroke: #0f5f6b; stroke-width: 2 }
"""


def plot_strip(source: str, *, axis: bool) -> Picture:
    """One row of a forest plot. Its coordinates are percentages, so it takes any size."""
    svg, height = _parse(source), 12 if axis else 21
    svg.set("viewBox", f"0 0 {PLOT_WIDTH / _POINTS_A_PIXEL:.0f} {height / _POINTS_A_PIXEL:.0f}")
    ElementTree.SubElement(svg, "style").text = _PLOT_STYLE
    return _picture(svg, PLOT_WIDTH, height, "A plot of the figures in this table")


def figure(source: str) -> Picture:
    svg = _parse(source)
    *_, width, height = map(float, re.split(r"[\s,]+", svg.get("viewBox", "300 150").strip()))
    scale = min(_POINTS_A_PIXEL, _LARGEST[0] / width, _LARGEST[1] / height)
    description = svg.get("aria-label") or svg.findtext("title") or "Figure"
    return _picture(svg, scale * width, scale * height, description)


def _parse(source: str) -> ElementTree.Element:
    source = re.sub(r"&\w+;", lambda entity: html.escape(html.unescape(entity[0])), source)
    return ElementTree.fromstring(source.replace(f'xmlns="{_NAMESPACE}"', "", 1))


def _picture(svg: ElementTree.Element, width: float, height: float, description: str) -> Picture:
    svg.attrib |= {"xmlns": _NAMESPACE, "width": f"{width}pt", "height": f"{height}pt"}
    # A generic family, or one that this machine lacks, would leave the text out.
    for element in svg.iter():
        element.attrib.pop("font-family", None)
    svg.set("font-family", _FONTS)
    return Picture(ElementTree.tostring(svg, "unicode"), width, height, description)
