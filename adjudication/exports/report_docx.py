"""The report as a Word document, with real headings, lists and tables, for a manuscript."""

import io
import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.shape import CT_Inline
from docx.shared import Cm, Pt, RGBColor
from docx.table import _Cell

from adjudication.document.blocks import Blocks
from adjudication.exports.paper import (
    HEAT,
    Box,
    Grid,
    Line,
    Printed,
    Runs,
    is_rtl,
    on_pages,
    title_of,
)
from adjudication.exports.pictures import Picture
from adjudication.exports.table_layout import fitted, is_tall
from adjudication.exports.typesetting import as_png
from cases.normalise.direction import RTL_LETTERS, has_rtl

_STYLES = {
    "body": "Normal",
    "answer": "Answer",
    "notice": "Notice",
    "label": "Label",
    "caption": "Caption",
    "bullet": "List Bullet",
}
_ALIGNMENTS = {"right": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}
# Word knows embeddings, and shows isolates as boxes.
_AS_EMBEDDINGS = str.maketrans("\u2066\u2067\u2068\u2069", "\u202a\u202b\u202a\u202c")
_LEFT = rf"(?:\u200e|(?![{RTL_LETTERS}])[^\W\d_])"
_RIGHT = rf"[\u200f{RTL_LETTERS}]"
_TO_THE_LEFT = re.compile(
    rf"(\u202a[^\u202c]*\u202c|{_LEFT}(?:[^\u200f\u202a{RTL_LETTERS}]*(?:{_LEFT}|\d))?)"
)
_TO_THE_RIGHT = re.compile(rf"(\u202b[^\u202c]*\u202c|{_RIGHT}(?:[\W\d]*{_RIGHT})*)")


def docx_of(blocks: Blocks, *, simulated: bool) -> bytes:
    writer = _Writer(printed := on_pages(blocks), simulated)
    for block in printed:
        writer.add(block)
    writer.document.save(file := io.BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, blocks: list[Printed], simulated: bool) -> None:
        self.document: Any = docx.Document()
        pictures = list(dict.fromkeys(_pictures(blocks)))
        self.images = dict(zip(pictures, as_png(pictures), strict=True))
        self.embedded: dict[Picture, str] = {}
        self.shapes, self.ends_page = 0, False
        properties = self.document.core_properties
        properties.title = title_of(blocks)[:255]
        properties.author = properties.comments = ""
        page = self.document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        footer = page.footer.paragraphs[0]
        footer.add_run("Simulation · " if simulated else "")
        _append(footer._p, "fldSimple", instr="PAGE")
        _define_styles(self.document.styles)

    def add(self, block: Printed) -> None:
        match block:
            case Line(text, _, level) if level:
                _write(heading := self.document.add_heading(level=level - 1), text)
                heading.paragraph_format.page_break_before = self.ends_page or None
                self.ends_page = False
            case Line(style="page"):
                self.ends_page = True
            case Line(text, style):
                _write(self.document.add_paragraph(style=_STYLES[style]), text)
            case Picture():
                paragraph = self.document.add_paragraph()
                paragraph.paragraph_format.keep_with_next = True
                self._draw(paragraph, block)
            case Grid():
                for part, widths in fitted(block):
                    self._table(part, widths)

    def _table(self, block: Grid, widths: list[float]) -> None:
        if block.caption:
            caption = self.document.add_paragraph(style="Caption")
            caption.paragraph_format.keep_with_next = True
            _write(caption, block.caption)
        table = self.document.add_table(0, len(widths))
        table.style, table.autofit = "Table Grid", False
        borders = OxmlElement("w:tblBorders")
        table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)
        for edge in ("top", "left", "bottom", "right", "insideH", "insideV"):
            ruled = edge in ("top", "bottom", "insideH")
            _append(borders, edge, val="single" if ruled else "nil", sz="4", color="B8C2C2")
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        for number, cells in enumerate(block.rows):
            row, in_head = table.add_row()._tr, number < block.header_rows
            if not is_tall(cells):
                _append(row.get_or_add_trPr(), "cantSplit")
            if in_head:
                _append(row.get_or_add_trPr(), "tblHeader")
            # `table.cell` would walk the whole table for each cell.
            for target, cell in zip(row.tc_lst, cells, strict=True):
                self._fill(_Cell(target, table), cell, in_head=in_head)
        self.document.add_paragraph(style="Table Text")  # Word joins tables that touch.

    def _fill(self, target: Any, cell: Box, *, in_head: bool) -> None:
        paragraph, ink = target.paragraphs[0], None
        paragraph._p.style = "TableHeading" if cell.header else "TableText"
        if in_head:
            paragraph.paragraph_format.keep_with_next = True
        if cell.align != "left":
            paragraph.alignment = _ALIGNMENTS[cell.align]
        if cell.heat is not None:
            fill, ink = HEAT[cell.heat]
            _append(target._tc.get_or_add_tcPr(), "shd", val="clear", fill=fill[1:])
        if cell.plot:
            self._draw(paragraph, cell.plot)
        _write(paragraph, cell.text, small=7.5, ink=ink)

    def _draw(self, paragraph: Any, picture: Picture) -> None:
        # `add_picture` would search the whole document for a free id each time.
        if picture not in self.embedded:
            image = io.BytesIO(self.images[picture])
            self.embedded[picture], _ = self.document.part.get_or_add_image(image)
        self.shapes += 1
        inline = CT_Inline.new_pic_inline(
            self.shapes, self.embedded[picture], "plot.png", Pt(picture.width), Pt(picture.height)
        )
        inline.docPr.set("descr", picture.description)
        for side in "TBLR":
            inline.set(f"dist{side}", "0")
        paragraph.add_run()._r.add_drawing(inline)


def _pictures(blocks: list[Printed]) -> Iterator[Picture]:
    for block in blocks:
        if isinstance(block, Picture):
            yield block
        elif isinstance(block, Grid):
            yield from (cell.plot for row in block.rows for cell in row if cell.plot)


def _define_styles(styles: Any) -> None:
    styles["Normal"].font.name, styles["Normal"].font.size = "Times New Roman", Pt(10.5)
    styles["Normal"].paragraph_format.space_after = Pt(6)
    for name in ("Answer", "Notice", "Label", "Table Text", "Table Heading"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    _append(styles["Notice"].element.get_or_add_pPr(), "shd", val="clear", fill="FBF3DF")
    styles["Answer"].font.size = Pt(11.5)
    styles["Label"].font.bold = styles["Table Heading"].font.bold = True
    styles["Label"].paragraph_format.keep_with_next = True
    for name in ("Table Text", "Table Heading"):
        styles[name].font.size = Pt(8.5)
        spacing = styles[name].paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(1), Pt(1), 1
    for name in ("Title", "Caption", *(f"Heading {level}" for level in range(1, 6))):
        styles[name].font.color.rgb = RGBColor.from_string("0F5F6B")


def _write(paragraph: Any, text: Runs, small: float = 9, ink: str | None = None) -> None:
    if in_rtl := is_rtl(text):
        paragraph._p.get_or_add_pPr().insert_element_before(OxmlElement("w:bidi"), "w:jc")
    for run, piece, rtl in ((r, *each) for r in text for each in _stretches(r.text, in_rtl)):
        written = paragraph.add_run(piece)
        if rtl:
            written.font.rtl = True
        if run.bold or run.small:
            written.bold = run.bold
        if run.small:
            written.font.size = Pt(small)
        if ink:
            written.font.color.rgb = RGBColor.from_string(ink[1:])


def _append(parent: Any, tag: str, **attributes: str) -> None:
    parent.append(OxmlElement(f"w:{tag}", {qn(f"w:{k}"): v for k, v in attributes.items()}))


def _stretches(text: str, in_rtl: bool) -> Iterator[tuple[str, bool]]:
    """Each stretch, and whether it runs right to left: Word works out no direction for itself."""
    text = text.translate(_AS_EMBEDDINGS)
    if not (in_rtl or has_rtl(text)):
        yield text, False
        return
    for index, piece in enumerate((_TO_THE_LEFT if in_rtl else _TO_THE_RIGHT).split(text)):
        if index % 2 and not in_rtl:
            yield from _stretches(piece, True)
        elif piece:
            yield piece, in_rtl and not index % 2
