"""Turns the report's HTML into blocks. It knows tags, and nothing of the report's sections."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, product

from adjudication.exports.blocks import Block, Cell, Heading, Paragraph, Run, TableBlock, Text
from adjudication.exports.html_tree import Element, parse_html
from adjudication.exports.pictures import figure, plot_strip

_DROPPED = {"nav", "head", "style", "script"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_STYLES = {"summary": "label", "dt": "label", "figcaption": "caption"}
_BLOCKS = {
    *("article", "section", "div", "p", "ul", "ol", "li", "dl", "dd", "details", "blockquote"),
    *("table", "tr", "figure", "svg", *_STYLES, *_HEADINGS),
}
_SPACE = re.compile(r"[ \t\r\n]+")
_BREAK = Run("\n")
_PLAIN = Run("")

Node = Element | str


def blocks_of(html: str) -> list[Block]:
    return list(_flow(parse_html(html).children, Paragraph(()), _PLAIN))


def _flow(nodes: Iterable[Node], like: Paragraph, look: Run) -> Iterator[Block]:
    for is_block, group in groupby(nodes, _is_block):
        if is_block:
            for node in group:
                if isinstance(node, Element) and node.tag not in _DROPPED:
                    yield from _block(node, like, look)
        elif text := _text(group, look):
            yield replace(like, text=text)


def _is_block(node: Node) -> bool:
    return isinstance(node, Element) and (node.tag in _BLOCKS or bool(node.find(*_BLOCKS)))


def _block(element: Element, like: Paragraph, look: Run) -> Iterator[Block]:
    if element.tag in _HEADINGS:
        yield Heading(_HEADINGS[element.tag], _text(element.children))
    elif element.tag == "svg":
        yield figure(element.attributes["source"])
    elif element.tag == "table":
        yield from _table(element)
    elif element.tag == "dl" and not element.find("table", "svg"):
        yield from _definitions(element)
    elif element.tag in ("ul", "ol"):
        for number, item in enumerate(element.find("li"), 1):
            marker = "•" if element.tag == "ul" else f"{number}."
            for block in _block(item, replace(like, depth=like.depth + 1), _look(element, look)):
                if marker and isinstance(block, Paragraph):
                    block, marker = replace(block, marker=marker), ""
                yield block
    else:
        style = "notice" if "notice" in element.classes else _STYLES.get(element.tag, like.style)
        yield from _flow(element.children, replace(like, style=style), _look(element, look))


def _definitions(element: Element) -> Iterator[TableBlock]:
    cells: list[Cell] = []
    row = -1
    for entry in element.find("dt", "dd"):
        term = entry.tag == "dt"
        row += term or not cells or cells[-1].column == 1
        cells.append(Cell(row, int(not term), _text(entry.children, in_cell=True), header=term))
    if cells:
        yield TableBlock((), _filled(cells), 0)


def _table(element: Element) -> Iterator[Block]:
    caption = _text(node for found in element.find("caption") for node in found.children)
    rows = element.find("tr")
    cells = []
    taken: set[tuple[int, int]] = set()
    for row, tr in enumerate(rows):
        column = 0
        for td in tr.find("th", "td"):
            while (row, column) in taken:
                column += 1
            cells.append(cell := _cell(td, row, column, len(rows) - row))
            taken.update(_places(cell))
    if cells:
        header_rows = sum(len(head.find("tr")) for head in element.find("thead"))
        yield TableBlock(caption, _filled(cells), header_rows)
    elif caption:
        yield Paragraph(caption, "label")


def _cell(td: Element, row: int, column: int, rows_left: int) -> Cell:
    heat = next((int(name[5:]) for name in td.classes if re.fullmatch("heat-[0-4]", name)), None)
    svg = next((found.attributes["source"] for found in td.find("svg")), None)
    return Cell(
        row,
        column,
        _text(td.children, in_cell=True),
        rows=min(int(td.attributes.get("rowspan") or 1) or rows_left, rows_left),
        columns=max(1, int(td.attributes.get("colspan") or 1)),
        header=td.tag == "th",
        align="center" if heat is not None else "right" if "number" in td.classes else "left",
        heat=heat,
        plot=plot_strip(svg, axis=td.tag == "th") if svg else None,
    )


def _places(cell: Cell) -> Iterable[tuple[int, int]]:
    return product(
        range(cell.row, cell.row + cell.rows), range(cell.column, cell.column + cell.columns)
    )


def _filled(cells: list[Cell]) -> tuple[Cell, ...]:
    """HTML lets a row stop short."""
    taken = {place for cell in cells for place in _places(cell)}
    rows, columns = (max(numbers) + 1 for numbers in zip(*taken, strict=True))
    gaps = [Cell(*at, ()) for at in product(range(rows), range(columns)) if at not in taken]
    return tuple(sorted([*cells, *gaps], key=lambda cell: (cell.row, cell.column)))


def _look(element: Element, outer: Run) -> Run:
    return Run(
        "",
        outer.bold or element.tag in ("strong", "b"),
        outer.italic or element.tag in ("em", "i"),
        outer.small or element.tag == "small" or "small" in element.classes,
    )


def _text(nodes: Iterable[Node], look: Run = _PLAIN, *, in_cell: bool = False) -> Text:
    """With white space collapsed, as a browser shows it."""
    runs: list[Run] = []
    gap = ""
    for run in _runs(nodes, look, in_cell):
        words = run.text.strip(" \n")
        if run is _BREAK:
            gap = "\n"
        elif run.text.startswith(" "):
            gap = gap or " "
        if words:
            runs.append(replace(run, text=gap + words if runs else words))
            gap = " " if run.text.endswith(" ") else ""
    return tuple(runs)


def _runs(nodes: Iterable[Node], look: Run, in_cell: bool) -> Iterator[Run]:
    for node in nodes:
        if isinstance(node, str):
            yield replace(look, text=_SPACE.sub(" ", node))
        elif node.tag not in _DROPPED:
            # Text for screen readers is kept: it says what a colour says on the page.
            inner = _look(node, look)
            note = node.tag == "small" or bool({"interval", "absent"} & set(node.classes))
            if under := note and in_cell and not look.small:
                inner = replace(inner, small=True)
            edge = [_BREAK] if under or node.tag in _BLOCKS or node.tag == "br" else []
            opening, closing = ("“", "”") if node.tag == "q" else ("", "")
            if node.attributes.get("dir") == "rtl" and node.tag not in _BLOCKS:
                opening, closing = f"{opening}\u2067", f"\u2069{closing}"  # An isolate.
            if "tag" in node.classes and not in_cell:  # On the page, its colour sets it apart.
                opening, closing = "(", ")"
            yield from (*edge, replace(inner, text="• " if node.tag == "li" else opening))
            yield from _runs(node.children, inner, in_cell)
            yield from (replace(inner, text=closing), *edge)
