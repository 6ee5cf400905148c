import io
import json
import re
import zipfile
from dataclasses import replace

import docx
import numpy as np
import pytest
from django.template.loader import render_to_string
from python_calamine import CalamineWorkbook

from adjudication.exports import workbook
from adjudication.exports.appendix import with_appendix
from adjudication.exports.blocks import HEAT, Heading, Paragraph, Picture, TableBlock, plain
from adjudication.exports.dictionary import RATING_COLUMNS
from adjudication.exports.html_blocks import blocks_of
from adjudication.exports.report_docx import docx_of
from adjudication.exports.report_json import as_json, json_of
from adjudication.exports.report_pdf import pdf_of
from adjudication.exports.table_layout import PAGE_WIDTH, fitted
from adjudication.stats.estimate import Estimate
from tests.adjudication.exports.file_text import text_in
from tests.adjudication.report.studies import EVERY_QUESTION, PREFERENCE, Study, simulate
from tests.conftest import ROOT

MARKUP = '#panic("x") *b* $y$ <i>&'
TABLE = """<table><caption>Scores</caption>
<thead><tr><th rowspan="2">System</th><th colspan="2">Figures</th></tr>
<tr><th>Won</th><th class="plot"><svg><text x="7%" y="65%">0</text></svg></th></tr></thead>
<tr><th>3.5</th><td class="number heat-4"><span class="value">62.5%</span>
  <span class="interval">(−1.5% to 1,000%)</span> <small>5 of 8</small></td>
  <td class="plot"><svg><circle class="point" cx="40%" cy="50%" r="4.5"/></svg></td></tr>
<tr><th>=1+1</th><td class="number">0</td></tr></table>"""
FIGURE = """<figure><svg viewBox="0 0 1280 80"><text y="20">a&nbsp;&lt;b</text></svg>
<figcaption>The flow</figcaption></figure>"""


def sheets_of(tmp_path, blocks, ratings=()):
    workbook.write_workbook(path := tmp_path / "book.xlsx", blocks, ratings)
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


@pytest.fixture(scope="module")
def report():
    study = simulate({"Médico": 1, MARKUP: 0, "Ответ": -1}, 12, (PREFERENCE,))
    return study.report(title="Étude\x00 " + MARKUP, simulated=True)


def test_text_keeps_its_words_and_loses_its_navigation():
    blocks = blocks_of(
        "<nav><a>Menu</a></nav><h2>A <b>title</b></h2><new-tag>Loose\n  <q>words</q>"
        '<p class="notice">Care</p></new-tag><details><summary>More</summary>'
        "<ol><li>One<ul><li>Inner</li></ul></li><li>Two</li></ol></details>" + FIGURE
    )
    heading, *paragraphs, picture, caption = blocks
    assert (heading.level, plain(heading.text)) == (2, "A title")
    assert [(plain(p.text), p.style, p.depth, p.marker) for p in paragraphs] == [
        ("Loose “words”", "body", 0, ""),
        ("Care", "notice", 0, ""),
        ("More", "label", 0, ""),
        ("One", "body", 1, "1."),
        ("Inner", "body", 2, "•"),
        ("Two", "body", 1, "2."),
    ]
    assert (picture.width, picture.height, caption.style) == (480, 30, "caption")


def test_a_wide_table_continues_with_its_first_column_and_loses_no_cell():
    cells = "".join(f"<td>figure{n}</td>" for n in range(30))
    [table] = blocks_of(
        f'<table><tr><td colspan="31">All</td></tr><tr><th>A</th>{cells}</tr></table>'
    )
    parts = list(fitted(table))
    assert all(sum(widths) == pytest.approx(PAGE_WIDTH) for _, widths in parts)
    texts = [[plain(cell.text) for cell in part.cells] for part, _ in parts]
    assert len(texts) > 1
    assert all(part[:2] == ["All", "A"] for part in texts)
    assert [text for part in texts for text in part[2:]] == [f"figure{n}" for n in range(30)]


def test_every_format_holds_the_words_and_figures_of_the_page(report, tmp_path):
    blocks = blocks_of(render_to_string("report/body.html", {"report": report}))
    pdf, word = (text_in(make(blocks, simulated=True)) for make in (pdf_of, docx_of))
    texts = [block.text for block in blocks if isinstance(block, Heading | Paragraph)]
    texts += [
        cell.text for block in blocks if isinstance(block, TableBlock) for cell in block.cells
    ]
    words = set(re.findall(r"\d+\.\d+|[A-Za-z]+", " ".join(map(plain, texts))))
    for document in (pdf, word):
        assert "Simulation" in document
        packed = "".join(document.split())
        for text in ('#panic("x")*b*$y$<i>&', "Médico", "Ответ"):
            assert text in packed
        assert [word for word in words if word not in packed] == []
    cells = [c for sheet in sheets_of(tmp_path, blocks).values() for row in sheet for c in row]
    strength = report.question("preference").results.systems[0].strength
    assert {MARKUP, *(round(x, 2) for x in (strength.value, *strength.ci))} <= set(cells)


def test_an_empty_study_has_every_format(tmp_path):
    report = Study(*EVERY_QUESTION).report(state="open", systems_shown="none")
    blocks = blocks_of(render_to_string("report/body.html", {"report": report}))
    for make in (pdf_of, docx_of):
        assert report.study.title in text_in(make(blocks, simulated=False))
    assert sheets_of(tmp_path, blocks)["Ratings"] == [list(RATING_COLUMNS)]
    assert dict(sheets_of(tmp_path, [])["Data dictionary"][1:]) == RATING_COLUMNS
    assert json.loads(json_of(report))["progress"]["cases"] == 0


def test_word_gets_real_headings_tables_and_pictures():
    blocks = blocks_of(f"<h1>Title</h1><h2>Results</h2>{TABLE}{FIGURE}")
    assert isinstance(blocks[3], Picture)
    document = docx.Document(io.BytesIO(docx_of(blocks, simulated=False)))
    assert [p.style.name for p in document.paragraphs[:3]] == ["Title", "Heading 1", "Caption"]
    [table] = document.tables
    assert [[cell.text for cell in row.cells] for row in table.rows] == [
        ["System", "Figures", "Figures"],
        ["System", "Won", ""],
        ["3.5", "62.5%\n(−1.5% to 1,000%)\n5 of 8", ""],
        ["=1+1", "0", ""],
    ]
    assert len(document.inline_shapes) == 3
    assert "The flow" in text_in(pdf_of(blocks, simulated=False))


def test_a_sheet_has_numbers_as_numbers_and_names_as_text(tmp_path):
    sheets = sheets_of(tmp_path, blocks_of(f"<h2>Ratings</h2><h2>A/b?</h2>{TABLE}<h2>A b</h2>"))
    assert list(sheets)[1:] == ["Ratings (report)", "A b", "A b 2", "Ratings", "Data dictionary"]
    assert sheets["A b"][3:] == [
        ["System", "Won", "Won: 95% CI from", "Won: 95% CI to", "Won: note"],
        ["3.5", 0.625, -0.015, 10, "5 of 8"],
        ["=1+1", 0, "", "", ""],
    ]


def test_ratings_never_become_formulas_and_continue_past_a_full_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS_A_SHEET", 3)
    values = ["=1+1", "{=A1}", "<r><t>x</t></r>", "https://example.org", "007", -2.5]
    sheets = sheets_of(tmp_path, [], (dict.fromkeys(RATING_COLUMNS, value) for value in values))
    assert list(sheets)[:4] == ["Report", "Ratings", "Ratings 2", "Data dictionary"]
    assert [row[0] for name in ("Ratings", "Ratings 2") for row in sheets[name][1:]] == values
    with zipfile.ZipFile(tmp_path / "book.xlsx") as archive:
        assert not re.search(b"<f[ >]|<hyperlink", archive.read("xl/worksheets/sheet2.xml"))


def test_json_has_a_version_and_whole_estimates_and_no_nan(report):
    document = json.loads(json_of(report), parse_constant=pytest.fail)
    strength = report.question("preference").results.systems[0].strength
    written = document["questions"][0]["results"]["systems"][0]["strength"]
    assert document["format_version"] == 1
    assert (
        written.items() >= {"value": strength.value, "ci": [*strength.ci], "reason": None}.items()
    )
    assert as_json(replace(Estimate(None), value=np.float64("nan")))["value"] is None


def test_heat_maps_have_the_colours_of_the_page():
    styles = (ROOT / "frontend/static/report.css").read_text()
    assert re.findall(r"heat-\d { background: (#\w+)", styles) == [fill for fill, _ in HEAT]


@pytest.mark.parametrize("rows", [60, 61])
def test_a_long_table_moves_whole_behind_the_last_section(rows):
    table = "<table><thead><tr><th>Pair</th></tr></thead>" + "<tr><td>x</td></tr>" * rows
    html = f"<h3>Accuracy</h3><details><summary>Pairs</summary>{table}</table></details><h2>Safety"
    blocks = with_appendix(blocks_of(html))
    outline = [
        block.rows if isinstance(block, TableBlock) else plain(block.text) for block in blocks
    ]
    moved = ["The table is in the appendix, as A1.", "Safety", "Appendix: long tables"]
    rest = [61, "Safety"] if rows == 60 else [*moved, "A1. Accuracy · Pairs", 62]
    assert outline == ["Accuracy", "Pairs", *rest]


def test_a_row_that_is_taller_than_a_page_goes_on_to_the_next():
    blocks = blocks_of(f"<dl><dt>A</dt><dd>Yes</dd><dt>B</dt><dd>{'word ' * 4000}</dd></dl>")
    assert len(re.findall(rb"/Type\s*/Page\b", pdf_of(blocks, simulated=False))) > 2
    [table] = docx.Document(io.BytesIO(docx_of(blocks, simulated=False))).tables
    assert ["cantSplit" in row._tr.xml for row in table.rows] == [True, False]
