"""The report laid flat for the PDF, Word and the workbook, where nothing folds or links."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from adjudication.document import blocks as b
from adjudication.document.tables import Column, Plot, Table
from adjudication.document.text import Text, small
from adjudication.document.tidying import tidied, without_supplement
from adjudication.exports.forest import Forest
from adjudication.exports.markup import NOT_IN_XML
from adjudication.exports.pictures import Picture, figure_alone, strips_alone
from cases.normalise import direction

# Background and ink of each level of a heat map, as in report.css.
HEAT = (
    ("#f4fafb", "#102528"),
    ("#d8ecef", "#102528"),
    ("#b0d7dd", "#102528"),
    ("#7fbcc6", "#102528"),
    ("#1f707c", "#ffffff"),
)
_SPACE = re.compile(r"[ \t\r\n]+")
LONGEST_IN_PLACE = 60  # rows


@dataclass(frozen=True)
class Run:
    text: str  # A "\n" starts a new line.
    bold: bool = False
    small: bool = False


Runs = tuple[Run, ...]
_BREAK = Run("\n")


@dataclass(frozen=True)
class Line:
    text: Runs
    style: str = "body"  # or "notice", "bullet", "label" (of what follows), "caption",
    # "answer", or "page" for the end of one
    level: int = 0  # of a heading


@dataclass(frozen=True)
class Box:
    text: Runs = ()
    header: bool = False
    align: str = "left"
    heat: int | None = None
    plot: Picture | None = None


@dataclass(frozen=True)
class Grid:
    caption: Runs
    rows: tuple[tuple[Box, ...], ...]
    header_rows: int


Printed = Line | Grid | Picture


def on_paper(blocks: b.Blocks) -> Iterator[Printed]:
    for block in blocks:
        match block:
            case b.Heading(level, text):
                yield Line(runs(text), level=level)
            case b.Paragraph(text, tone) if text:
                style = "notice" if tone in ("notice", "warning", "error") else "body"
                style = tone if tone == "answer" else style
                yield Line(runs(small(text) if tone == "note" else text), style)
            case b.Bullets(items):
                yield from (Line(runs(item), "bullet") for item in items)
            case Table(columns, caption, style="figure"):
                yield figure_alone(Forest(block, len(columns) - 1))
                yield Line(runs(caption), "caption")
            case Table(columns, caption):
                boxes = (_column(column, not place) for place, column in enumerate(columns))
                yield Grid(runs(caption), tuple(zip(*boxes, strict=True)), 1)
            case b.Facts(entries):
                rows = ((Box(runs(term), True), Box(runs(c.text))) for term, c in entries)
                yield Grid((), tuple(rows), 0)
            case b.Flow(caption=caption) | b.Chart(caption=caption):
                yield from (figure_alone(block), Line(runs(caption), "caption"))
            case b.Fold(summary, inner):
                yield from (Line(runs(summary), "label"), *on_paper(inner))
            case b.Section(_, title, inner):
                yield from (Line(runs(title), level=2), *on_paper(inner))
                if block.ends_page:
                    yield Line((), "page")


def title_of(printed: list[Printed]) -> str:
    return next((spelt(p.text) for p in printed if isinstance(p, Line) and p.level), "Report")


def spelt(text: Runs) -> str:
    return "".join(run.text for run in text)


def is_rtl(text: Runs) -> bool:
    return direction(spelt(text)) == "rtl"


def _column(column: Column | Plot, is_first: bool) -> Iterator[Box]:
    if isinstance(column, Plot):
        yield from (Box(header=not row, plot=p) for row, p in enumerate(strips_alone(column)))
        return
    align = "right" if column.numeric else "left"
    if any(cell.heat is not None for cell in column.cells):
        align = "center"
    yield Box(runs(column.heading, True), True, align)
    for cell in column.cells:
        header, text = is_first and not cell.minor, runs(cell.text, True)
        yield Box(text, header, "left" if is_first else align, cell.heat)


def runs(text: Text, in_cell: bool = False) -> Runs:
    """With white space collapsed, as a browser shows it."""
    found: list[Run] = []
    gap = ""
    for run in _runs(text, False, False, in_cell):
        words = run.text.strip(" \n")
        if run is _BREAK:
            gap = "\n"
        elif run.text.startswith(" "):
            gap = gap or " "
        if words:
            words = gap + words if found else words
            if found and (found[-1].bold, found[-1].small) == (run.bold, run.small):
                words = found.pop().text + words
            found.append(replace(run, text=words))
            gap = " " if run.text.endswith(" ") else ""
    return tuple(found)


def _runs(text: Text, bold: bool, is_small: bool, in_cell: bool) -> Iterator[Run]:
    if isinstance(text, str):
        yield Run(_SPACE.sub(" ", NOT_IN_XML.sub("\ufffd", text)), bold, is_small)
        return
    look = text.look
    under = in_cell and not is_small and look in ("small", "interval", "absent")
    bold, is_small = bold or look == "strong", is_small or under or look in ("small", "note")
    opening, closing = ("“", "”") if look == "quote" else ("", "")
    if text.direction == "rtl":
        opening, closing = f"{opening}\u2067", f"\u2069{closing}"  # An isolate.
    if look.endswith("tag") and not in_cell:  # On the page, its colour sets it apart.
        opening, closing = "(", ")"
    edge = [_BREAK] * (under or look in ("line", "note", "break"))
    yield from edge
    for part in filter(None, (opening, *text.parts, closing)):
        yield from _runs(part, bold, is_small, in_cell)
    yield from edge


def in_brief(blocks: b.Blocks) -> b.Blocks:
    """Without the supplement, and saying so."""
    whole = tuple(blocks)
    yield from without_supplement(whole)
    if titles := [each.title for each in whole if isinstance(each, b.Section) and not each.is_open]:
        yield b.note(
            "The full report adds further tables to the sections above, and these sections:",
            f"{'; '.join(titles)}.",
        )


def on_pages(blocks: b.Blocks) -> list[Printed]:
    """For the PDF and Word, where tables that would bury the findings move to an appendix."""
    body: list[Printed] = []
    appendix: list[Printed] = []
    heading = label = ""
    for each in on_paper(tidied(blocks)):
        if isinstance(each, Line) and 0 < each.level <= 3:
            heading, label = spelt(each.text), ""
        elif isinstance(each, Line) and each.style == "label":
            label = spelt(each.text)
        if isinstance(each, Grid) and len(each.rows) - each.header_rows > LONGEST_IN_PLACE:
            name = f"A{len(appendix) // 2 + 1}"
            title = " · ".join(filter(None, [heading, spelt(each.caption) or label]))
            appendix += [Line(runs(f"{name}. {title}"), level=3), replace(each, caption=())]
            each = Line(runs(f"The table is in the appendix, as {name}."))
        body.append(each)
    return [*body, Line(runs("Appendix: long tables"), level=2), *appendix] if appendix else body
