"""The report as a Word document, with real headings, lists and tables, for a manuscript."""

import io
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

from adjudication.exports import blocks as b
from adjudication.exports.appendix import with_appendix
from adjudication.exports.table_layout import fitted, tall_rows
from adjudication.exports.typesetting import as_png
from adjudication.exports.word_direction import stretches

_STYLES = {"body": "Normal", "notice": "Notice", "label": "Label", "caption": "Caption"}
_ALIGNMENTS = {"right": WD_ALIGN_PARAGRAPH.RIGHT, "center": WD_ALIGN_PARAGRAPH.CENTER}


def docx_of(blocks: list[b.Block], *, simulated: bool) -> bytes:
    writer = _Writer(blocks, simulated)
    for block in with_appendix(blocks):
        writer.add(block)
    writer.document.save(file := io.BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, blocks: list[b.Block], simulated: bool) -> None:
        self.document: Any = docx.Document()
        pictures = list(dict.fromkeys(_pictures(blocks)))
        self.images = dict(zip(pictures, as_png(pictures), strict=True))
        self.embedded: dict[b.Picture, str] = {}
        self.shapes = 0
        properties = self.document.core_properties
        properties.title = b.title_of(blocks)[:255]
        properties.author = properties.comments = ""
        page = self.document.sections[0]
        page.page_width, page.page_height = Cm(21), Cm(29.7)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
        footer = page.footer.paragraphs[0]
        footer.add_run("Simulation · " if simulated else "")
        _append(footer._p, "fldSimple", instr="PAGE")
        _define_styles(self.document.styles)

    def add(self, block: b.Block) -> None:
        match block:
            case b.Heading(level, text):
                _write(self.document.add_heading(level=level - 1), text)
            case b.Paragraph():
                self._paragraph(block)
            case b.Picture():
                paragraph = self.document.add_paragraph()
                paragraph.paragraph_format.keep_with_next = True
                self._draw(paragraph, block)
            case b.TableBlock():
                for part, widths in fitted(block):
                    self._table(part, widths)

    def _paragraph(self, block: b.Paragraph) -> None:
        style, text = _STYLES[block.style], block.text
        if block.depth:
            level = f" {min(block.depth, 3)}" if block.depth > 1 else ""
            style = f"List Bullet{level}" if block.marker == "•" else f"List Continue{level}"
            if block.marker not in ("•", ""):  # Word would number on from the list before.
                text = (b.Run(f"{block.marker} "), *text)
        _write(self.document.add_paragraph(style=style), text)

    def _table(self, block: b.TableBlock, widths: list[float]) -> None:
        if block.caption:
            caption = self.document.add_paragraph(style="Caption")
            caption.paragraph_format.keep_with_next = True
            _write(caption, block.caption)
        table = self.document.add_table(0, block.columns)
        table.style, table.autofit = "Table Grid", False
        borders = OxmlElement("w:tblBorders")
        table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)
        for edge in ("top", "left", "bottom", "right", "insideH", "insideV"):
            ruled = edge in ("top", "bottom", "insideH")
            _append(borders, edge, val="single" if ruled else "nil", sz="4", color="B8C2C2")
        for column, width in zip(table.columns, widths, strict=True):
            column.width = Pt(width)
        grid = []  # `table.cell` would walk the whole table for each cell.
        tall = tall_rows(block)
        for number in range(block.rows):
            row = table.add_row()._tr
            if number not in tall:
                _append(row.get_or_add_trPr(), "cantSplit")
            if number < block.header_rows:
                _append(row.get_or_add_trPr(), "tblHeader")
            grid.append([_Cell(tc, table) for tc in row.tc_lst])
        for cell in block.cells:
            target = grid[cell.row][cell.column]
            if cell.rows * cell.columns > 1:
                target.merge(grid[cell.row + cell.rows - 1][cell.column + cell.columns - 1])
            self._fill(target, cell, in_head=cell.row < block.header_rows)
        self.document.add_paragraph(style="Table Text")  # Word joins tables that touch.

    def _fill(self, target: Any, cell: b.Cell, *, in_head: bool) -> None:
        paragraph, ink = target.paragraphs[0], None
        paragraph._p.style = "TableHeading" if cell.header else "TableText"
        if in_head:
            paragraph.paragraph_format.keep_with_next = True
        if cell.align != "left":
            paragraph.alignment = _ALIGNMENTS[cell.align]
        if cell.heat is not None:
            fill, ink = b.HEAT[cell.heat]
            _append(target._tc.get_or_add_tcPr(), "shd", val="clear", fill=fill[1:])
        if cell.plot:
            self._draw(paragraph, cell.plot)
        _write(paragraph, cell.text, small=7.5, ink=ink)

    def _draw(self, paragraph: Any, picture: b.Picture) -> None:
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


def _pictures(blocks: list[b.Block]) -> Iterator[b.Picture]:
    for block in blocks:
        if isinstance(block, b.Picture):
            yield block
        elif isinstance(block, b.TableBlock):
            yield from (cell.plot for cell in block.cells if cell.plot)


def _define_styles(styles: Any) -> None:
    styles["Normal"].font.name, styles["Normal"].font.size = "Times New Roman", Pt(10.5)
    styles["Normal"].paragraph_format.space_after = Pt(6)
    for name in ("Notice", "Label", "Table Text", "Table Heading"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    _append(styles["Notice"].element.get_or_add_pPr(), "shd", val="clear", fill="FBF3DF")
    styles["Label"].font.bold = styles["Table Heading"].font.bold = True
    styles["Label"].paragraph_format.keep_with_next = True
    for name in ("Table Text", "Table Heading"):
        styles[name].font.size = Pt(8.5)
        spacing = styles[name].paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(1), Pt(1), 1
    for name in ("Title", "Caption", *(f"Heading {level}" for level in range(1, 6))):
        styles[name].font.color.rgb = RGBColor.from_string("0F5F6B")


def _write(paragraph: Any, text: b.Text, small: float = 9, ink: str | None = None) -> None:
    if in_rtl := b.is_rtl(text):
        paragraph._p.get_or_add_pPr().insert_element_before(OxmlElement("w:bidi"), "w:jc")
    for run, piece, rtl in ((r, *each) for r in text for each in stretches(r.text, in_rtl)):
        written = paragraph.add_run(piece)
        if rtl:
            written.font.rtl = True
        if run.bold or run.small:
            written.bold = run.bold
        if run.italic:
            written.italic = True
        if run.small:
            written.font.size = Pt(small)
        if ink:
            written.font.color.rgb = RGBColor.from_string(ink[1:])


def _append(parent: Any, tag: str, **attributes: str) -> None:
    parent.append(OxmlElement(f"w:{tag}", {qn(f"w:{k}"): v for k, v in attributes.items()}))
