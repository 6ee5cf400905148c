"""The report as HTML, for report.css."""

from collections.abc import Iterable
from dataclasses import dataclass

from adjudication.document import blocks as b
from adjudication.document.tables import Cell, Column, Plot, Table
from adjudication.document.text import Look, Text, plain
from adjudication.exports import pictures
from adjudication.exports.markup import Markup, element, together

_LOOKS: dict[Look, tuple[str, str]] = {  # the element, and its class
    "strong": ("strong", ""),
    "small": ("small", ""),
    "quote": ("q", ""),
    "link": ("a", ""),
    "code": ("code", ""),
    "digest": ("code", "digest"),
    "good tag": ("span", "tag success"),
    "warning tag": ("span", "tag warning"),
    "line": ("div", ""),
    "note": ("div", "muted small"),
}
_TONES = {"body": "", "note": "muted small", "warning": "notice warning", "error": "notice error"}


def html_of(blocks: b.Blocks, report_at: str = "") -> Markup:
    """`report_at` is the page that has the sections which these link to, if it is another."""
    return _Page(report_at).blocks(blocks)


def inline_html(text: Text) -> Markup:
    return _Page("").text(text)


def _lines(parts: Iterable[Markup]) -> Markup:
    return Markup("".join(f"\n{part}" for part in parts) + "\n")


@dataclass(frozen=True)
class _Page:
    report_at: str

    def text(self, text: Text) -> Markup:
        if isinstance(text, str):
            return together(text)
        if text.look == "break":
            return Markup("<br>")
        if not text.look:
            return together(*map(self.text, text.parts))
        tag, style = _LOOKS.get(text.look, ("span", text.look))
        address = self.report_at * text.address.startswith("#") + text.address
        parts = map(self.text, text.parts)
        return element(tag, *parts, class_=style, href=address, dir=text.direction)

    def blocks(self, blocks: b.Blocks) -> Markup:
        return _lines(map(self.block, blocks))

    def block(self, block: b.Block) -> Markup:
        match block:
            case b.Heading(level, text):
                return element(f"h{level}", self.text(text))
            case b.Paragraph(text, tone, direction):
                return element("p", self.text(text), class_=_TONES.get(tone, tone), dir=direction)
            case b.Bullets(items, style):
                return element(
                    "ul", _lines(element("li", self.text(i)) for i in items), class_=style
                )
            case Table():
                return self.table(block)
            case b.Facts(entries):
                rows = (together(element("dt", t), " ", self.cell("dd", c)) for t, c in entries)
                return element("dl", _lines(rows), class_="record")
            case b.Flow(caption=caption) | b.Chart(caption=caption):
                return element("figure", pictures.figure(block), element("figcaption", caption))
            case b.Fold(summary, blocks, is_open, anchor):
                label = element("summary", self.text(summary), id=anchor)
                return element("details", label, self.blocks(blocks), open="open" * is_open)
            case b.Section(anchor, title, blocks):
                content = element("h2", title, id=anchor), self.blocks(blocks)
                return element("section", *content, class_="card", aria_labelledby=anchor)
            case b.Contents(links):
                style, name = "contents row small", "Sections of the report"
                return element("nav", _lines(map(self.text, links)), class_=style, aria_label=name)

    def table(self, table: Table) -> Markup:
        columns = (self.column(c, not at, table.style) for at, c in enumerate(table.columns))
        head, *rows = (element("tr", _lines(cells)) for cells in zip(*columns, strict=True))
        hidden = "" if table.name else "visually-hidden"
        drawn = element(
            "table",
            element("caption", self.text(table.caption), class_=hidden) if table.caption else "",
            element("thead", head),
            element("tbody", _lines(rows)),
            class_=table.style,
        )
        if not table.name:
            return drawn
        return element(
            "div", drawn, class_="scrolls", tabindex=0, role="group", aria_label=table.name
        )

    def column(self, column: Column | Plot, is_first: bool, style: str) -> Iterable[Markup]:
        if isinstance(column, Plot):  # The cells beside it give the same numbers as text.
            for tag, strip in zip(
                ["th", *["td"] * len(column.points)], pictures.strips(column), strict=True
            ):
                yield element(tag, element("svg", strip), class_="plot", aria_hidden="true")
            return
        align = "number" * column.numeric
        yield element("th", self.text(column.heading), scope="col", class_=align)
        stacks, label = "stacks" in style, column.label or plain(column.heading)
        for cell in column.cells:
            if is_first and not cell.minor:
                yield self.cell("th", cell, scope="row")
            else:
                look = align + " new-line" * column.new_line
                look = look if cell.heat is None else f"heat-{cell.heat}"
                yield self.cell("td", cell, class_=look, data_label=(cell.label or label) * stacks)

    def cell(self, tag: str, cell: Cell, **attributes: str) -> Markup:
        return element(tag, self.text(cell.text), dir="auto" * cell.typed, **attributes)
