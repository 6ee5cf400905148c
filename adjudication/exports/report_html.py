"""The report as HTML, for report.css."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from adjudication.document import blocks as b
from adjudication.document.tables import Cell, Column, Plot, Table, naming
from adjudication.document.text import Look, Styled, Text, plain
from adjudication.document.tidying import tidied
from adjudication.exports import pictures
from adjudication.exports.links import Links, first_count, sentence_with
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
    "bad tag": ("span", "tag error"),
    "entry": ("div", "entry"),
    "line": ("div", ""),
    "note": ("div", "muted small"),
}
_TONES = {"body": "", "note": "muted small", "warning": "notice warning", "error": "notice error"}


def html_of(blocks: b.Blocks, report_at: str = "", links: Links | None = None) -> Markup:
    """`report_at` is the page that has the sections which these link to, if it is another.

    Only the study's own report page has `links`, to the cases and to each plot's files.
    """
    return _Page(report_at, links).blocks(tidied(blocks))


def inline_html(text: Text) -> Markup:
    return _Page("").text(text)


def _lines(parts: Iterable[Markup]) -> Markup:
    return Markup("".join(f"\n{part}" for part in parts) + "\n")


@dataclass(frozen=True)
class _Page:
    report_at: str
    links: Links | None = None
    place: tuple[str, ...] = ()  # where in the report, to say what a count is of
    prose: Text = ""  # that is being written, of which a count quotes its own sentence

    def within(self, *where: Text, prose: Text = "") -> "_Page":
        if self.links is None:
            return self
        return replace(self, place=(*self.place, *filter(None, map(plain, where))), prose=prose)

    def text(self, text: Text) -> Markup:
        if isinstance(text, str):
            return together(text)
        if text.counts and (address := self.address_of(text, self.place)):
            return element("a", plain(text), class_="count", href=address)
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
                said = self.within(prose=text).text(text)
                return element("p", said, class_=_TONES.get(tone, tone), dir=direction)
            case b.Bullets(items, style):
                return element(
                    "ul",
                    _lines(element("li", self.within(prose=i).text(i)) for i in items),
                    class_=style,
                )
            case Table():
                return together(
                    self.within(block.name or block.caption).table(block), self.files(block)
                )
            case b.Facts(entries):
                rows = (
                    together(
                        element("dt", term), " ", self.within(term, prose=c.text).cell("dd", c)
                    )
                    for term, c in entries
                )
                return element("dl", _lines(rows), class_="record")
            case b.Flow(caption=caption) | b.Chart(caption=caption):
                drawn = pictures.figure(block), self.files(block), element("figcaption", caption)
                return element("figure", *drawn)
            case b.Fold(summary, blocks, is_open, anchor):
                label = element("summary", self.text(summary))
                # A browser unfolds what a link leads into.
                content = element("div", self.blocks(blocks), id=anchor)
                return element("details", label, content, open="open" * is_open)
            case b.Section(anchor, title, blocks, is_open=False):
                label = element("summary", element("h2", title))
                content = element("div", self.blocks(blocks), id=anchor)
                return element("details", label, content, class_="card supplement")
            case b.Section(anchor, title, blocks):
                heading = element("h2", title, id=anchor)
                style = "card first-page" if block.ends_page else "card"
                return element(
                    "section", heading, self.blocks(blocks), class_=style, aria_labelledby=anchor
                )
            case b.Contents(links):
                style, name = "contents row small", "Sections of the report"
                return element("nav", _lines(map(self.text, links)), class_=style, aria_label=name)

    def files(self, block: b.Block) -> Markup:
        if self.links is None:
            return together()
        return together(
            *(
                element(
                    "p",
                    "Plot: ",
                    element("a", "SVG", href=f"{address}.svg"),
                    " · ",
                    element("a", "PNG", href=f"{address}.png"),
                    class_="plot-files small muted",
                )
                for address in self.links.to_plots(block)
            )
        )

    def table(self, table: Table) -> Markup:
        columns = (self.column(table, place) for place in range(len(table.columns)))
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

    def column(self, table: Table, place: int) -> Iterable[Markup]:
        column = table.columns[place]
        if isinstance(column, Plot):  # The cells beside it give the same numbers as text.
            axis, *strips = pictures.strips(column)
            yield element("th", element("svg", axis), class_="plot", aria_hidden="true")
            for row, strip in enumerate(strips):
                bar = self.bar(table, place, row, element("svg", strip))
                yield element("td", bar, class_="plot", aria_hidden="true")
            return
        align = "number" * column.numeric
        yield element("th", self.text(column.heading), scope="col", class_=align)
        stacks, label = "stacks" in table.style, column.label or plain(column.heading)
        for row, cell in enumerate(column.cells):
            here = self.at(table, place, row)
            if not (place or cell.minor):
                yield here.cell("th", cell, scope="row")
            else:
                look = align + " new-line" * column.new_line
                look = look if cell.heat is None else f"heat-{cell.heat}"
                yield here.cell("td", cell, class_=look, data_label=(cell.label or label) * stacks)

    def at(self, table: Table, place: int, row: int) -> "_Page":
        """A cell goes by the words that begin its row, and by its column."""
        if self.links is None:
            return self
        columns = [column for column in table.columns[: place + 1] if isinstance(column, Column)]
        names = naming(columns)
        return self.within(*(column.cells[row].text for column in names), columns[-1].heading)

    def bar(self, table: Table, place: int, row: int, drawing: Markup) -> Markup:
        """It leads where the count beside it does, or else the first in its row."""
        for at in (place - 1, *range(len(table.columns))):
            column = table.columns[at]
            if isinstance(column, Column) and (count := first_count(column.cells[row].text)):
                address = self.address_of(count, self.at(table, at, row).place)
                return element("a", drawing, href=address, tabindex=-1) if address else drawing
        return drawing

    def address_of(self, count: Styled, place: tuple[str, ...]) -> str:
        said = [sentence_with(count, self.prose)] if self.prose else []
        return self.links.to_cases(count, (*place, *said)) if self.links else ""

    def cell(self, tag: str, cell: Cell, **attributes: str) -> Markup:
        return element(tag, self.text(cell.text), dir="auto" * cell.typed, **attributes)
