"""An Arabic answer that opens with a drug's Latin name runs right to left in the report."""

import io

import docx

from adjudication.document.blocks import paragraph
from adjudication.exports.report_docx import docx_of
from adjudication.exports.report_html import html_of
from adjudication.exports.report_pdf import pdf_of
from adjudication.report.details.safety import Passage, SevereFinding
from adjudication.report.sections.harm import severe_findings
from adjudication.snapshot.tables import TextRow
from tests.adjudication.exports.file_text import text_in

ANSWER = "Metformin هو الخيار الأول لعلاج السكري، والجرعة 500 mg مرتين يوميا."


def findings():
    material = TextRow("a", "What is the <b>dose</b>?", f"{ANSWER}\nSee a doctor.")
    passages = (Passage(0, ANSWER, "Dose", ""),)
    finding = SevereFinding("c", "S", 3, "Severe", True, passages, material)
    return severe_findings("harm", "Harm", [finding], named=True)


def test_on_the_page_each_line_has_its_direction():
    html = html_of(findings())
    assert f'<p dir="rtl">{ANSWER}</p>' in html
    assert f'<q dir="rtl">{ANSWER}</q>' in html
    assert '<p dir="ltr">See a doctor.</p>' in html
    assert "<b>" not in html


def test_word_is_told_the_direction_of_the_paragraph_and_of_each_stretch():
    document = docx.Document(io.BytesIO(docx_of(findings(), simulated=False)))
    [line] = [p for p in document.paragraphs if p._p.xpath("w:pPr/w:bidi")]
    assert line.text == ANSWER
    assert [run.text for run in line.runs if not run.font.rtl] == ["Metformin", "mg"]


def test_in_the_pdf_the_full_stop_stands_at_the_left_end():
    shown = text_in(pdf_of([paragraph(ANSWER)], simulated=False))
    assert "500 mg ." in shown  # The glyphs of each stretch are stored from left to right.
