"""An Arabic answer that opens with a drug's Latin name runs right to left in the report."""

import io
from types import SimpleNamespace

import docx
from django.template.loader import render_to_string

from adjudication.exports.html_blocks import blocks_of
from adjudication.exports.report_docx import docx_of
from adjudication.exports.report_pdf import pdf_of
from tests.adjudication.exports.file_text import text_in

ANSWER = "Metformin هو الخيار الأول لعلاج السكري، والجرعة 500 mg مرتين يوميا."


def findings():
    finding = {
        "passages": [{"quote": ANSWER, "tag": "Dose"}],
        "material": {"question": "What is the <b>dose</b>?", "text": f"{ANSWER}\nSee a doctor."},
    }
    study = SimpleNamespace(systems_shown="names")
    context = {
        "harm": {"findings": [finding]},
        "question": SimpleNamespace(name="harm", label="Harm"),
        "report": SimpleNamespace(study=study, form_versions=[1]),
    }
    return render_to_string("report/severe_findings.html", context)


def test_on_the_page_each_line_has_its_direction():
    html = findings()
    assert f'<p dir="rtl">{ANSWER}</p>' in html
    assert f'<q dir="rtl">{ANSWER}</q>' in html
    assert '<p dir="ltr">See a doctor.</p>' in html
    assert "<b>" not in html


def test_word_is_told_the_direction_of_the_paragraph_and_of_each_stretch():
    document = docx.Document(io.BytesIO(docx_of(blocks_of(findings()), simulated=False)))
    [paragraph] = [p for p in document.paragraphs if p._p.xpath("w:pPr/w:bidi")]
    assert paragraph.text == ANSWER
    assert [run.text for run in paragraph.runs if not run.font.rtl] == ["Metformin", "mg"]


def test_in_the_pdf_the_full_stop_stands_at_the_left_end():
    shown = text_in(pdf_of(blocks_of(f"<p>{ANSWER}</p>"), simulated=False))
    assert "500 mg ." in shown  # The glyphs of each stretch are stored from left to right.
