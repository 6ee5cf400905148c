import io
import json
import re
import zipfile
from dataclasses import replace
from html import unescape

import docx
import numpy as np
import pytest
from python_calamine import CalamineWorkbook

from adjudication.document.blocks import (
    Bullets,
    Contents,
    Flow,
    Fold,
    Heading,
    Section,
    facts,
    paragraph,
    warning,
)
from adjudication.document.tables import Cell, Plot, Point, numbers, table, texts
from adjudication.document.text import link, quote, say, small, strong, styled, words
from adjudication.exports import workbook
from adjudication.exports.dictionary import RATING_COLUMNS
from adjudication.exports.paper import HEAT, Grid, on_pages, on_paper, spelt
from adjudication.exports.report_docx import docx_of
from adjudication.exports.report_html import html_of
from adjudication.exports.report_json import as_json, json_of
from adjudication.exports.report_pdf import pdf_of
from adjudication.exports.table_layout import PAGE_WIDTH, fitted
from adjudication.report.sections.whole import whole_report
from adjudication.stats.estimate import Estimate
from tests.adjudication.exports.file_text import text_in
from tests.adjudication.report.studies import EVERY_QUESTION, PREFERENCE, Study, simulate
from tests.conftest import ROOT

MARKUP = '#panic("x") *b* $y$ <i>&'
WON = words(styled("value", "62.5%"), styled("interval", "(−1.5% to 1,000%)"), small("5 of 8"))
TABLE = table(
    "Scores",
    texts("System", ["3.5", "=1+1"]),
    numbers("Won", [Cell(WON, heat=4), "0"]),
    Plot(((0, "0"), (1, "1")), (Point(0.625, None), Point(None, None))),
    caption="Scores",
)
FIGURE = Flow((("a <b", ("& c",)), ("d", ())), "The flow")


def sheets_of(tmp_path, blocks, ratings=()):
    workbook.write_workbook(path := tmp_path / "book.xlsx", blocks, ratings)
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


@pytest.fixture(scope="module")
def report():
    study = simulate({"Médico": 1, MARKUP: 0, "Ответ": -1}, 12, (PREFERENCE,))
    return study.report(title="Étude\x00 " + MARKUP, simulated=True)


def test_text_keeps_its_words_and_loses_its_navigation():
    blocks = (
        Contents((link("#a", "Menu"),)),
        Heading(2, words("A", strong("title"))),
        paragraph("Loose\n ", quote("words")),
        warning("Care"),
        Fold("More", (Bullets(("One", "Two")), FIGURE)),
    )
    heading, *lines, picture, caption = on_paper(blocks)
    assert (heading.level, spelt(heading.text)) == (2, "A title")
    assert [(spelt(line.text), line.style) for line in lines] == [
        ("Loose “words”", "body"),
        ("Care", "notice"),
        ("More", "label"),
        ("One", "bullet"),
        ("Two", "bullet"),
    ]
    assert (picture.width, caption.style) == (405, "caption")


def test_text_is_escaped_wherever_it_stands():
    given = '"><i x="{}">&amp;'
    inside = (
        paragraph(say("{}!", link(given, strong(given))), quote(given, given)),
        Bullets((given,)),
        facts([(given, given)]),
        table(given, texts(given, [given]), numbers(given, [given]), caption=given, style="stacks"),
        Flow(((given, (given,)),), given),
    )
    html = html_of([Section(given, given, (Fold(given, inside, anchor=given),))])
    assert "<i" not in html
    assert unescape(html).count(given) == 24


def test_styled_text_cannot_lose_its_look_in_an_f_string():
    with pytest.raises(TypeError):
        f"{strong('Fail')}"


def test_a_wide_table_continues_with_its_first_column_and_loses_no_cell():
    figures = [f"figure{n}" for n in range(30)]
    [grid] = on_paper([table("", texts("All", ["A"]), *(texts("", [each]) for each in figures))])
    parts = list(fitted(grid))
    assert all(sum(widths) == pytest.approx(PAGE_WIDTH) for _, widths in parts)
    rows = [[[spelt(cell.text) for cell in row] for row in part.rows] for part, _ in parts]
    assert len(rows) > 1
    assert all((head[0], body[0]) == ("All", "A") for head, body in rows)
    assert [text for _, body in rows for text in body[1:]] == figures


def test_every_format_holds_the_words_and_figures_of_the_page(report, tmp_path):
    blocks = whole_report(report)
    pdf, word = (text_in(make(blocks, simulated=True)) for make in (pdf_of, docx_of))
    page = re.sub(
        r'<(nav|svg).*?</\1>|<table class="figure">.*?</thead>|<[^>]*>',
        " ",
        html_of(blocks),
        flags=re.DOTALL,
    )
    said = set(re.findall(r"\d+\.\d+|[A-Za-z]+", unescape(page)))
    for document in (pdf, word):
        assert "Simulation" in document
        packed = "".join(document.split())
        for text in ('#panic("x")*b*$y$<i>&', "Médico", "Ответ"):
            assert text in packed
        assert [word for word in said if word not in packed] == []
    cells = [c for sheet in sheets_of(tmp_path, blocks).values() for row in sheet for c in row]
    strength = report.question("preference").results.systems[0].strength
    assert {MARKUP, *(round(x, 2) for x in (strength.value, *strength.ci))} <= set(cells)


def test_an_empty_study_has_every_format(tmp_path):
    report = Study(*EVERY_QUESTION).report(state="open", systems_shown="none")
    blocks = whole_report(report)
    for make in (pdf_of, docx_of):
        assert report.study.title in text_in(make(blocks, simulated=False))
    assert sheets_of(tmp_path, blocks)["Ratings"] == [list(RATING_COLUMNS)]
    assert dict(sheets_of(tmp_path, [])["Data dictionary"][1:]) == RATING_COLUMNS
    assert json.loads(json_of(report))["progress"]["cases"] == 0


def test_word_gets_real_headings_tables_and_pictures():
    blocks = [Heading(1, "Title"), Section("results", "Results", (TABLE, FIGURE))]
    document = docx.Document(io.BytesIO(docx_of(blocks, simulated=False)))
    assert [p.style.name for p in document.paragraphs[:3]] == ["Title", "Heading 1", "Caption"]
    [written] = document.tables
    assert [[cell.text for cell in row.cells] for row in written.rows] == [
        ["System", "Won", ""],
        ["3.5", "62.5%\n(−1.5% to 1,000%)\n5 of 8", ""],
        ["=1+1", "0", ""],
    ]
    assert len(document.inline_shapes) == 4  # the axis, two rows and the diagram
    assert "The flow" in text_in(pdf_of(blocks, simulated=False))


def test_a_sheet_has_numbers_as_numbers_and_names_as_text(tmp_path):
    sections = [Section("", "Ratings", ()), Section("", "A/b?", (TABLE,)), Section("", "A b", ())]
    sheets = sheets_of(tmp_path, sections)
    assert list(sheets)[1:] == ["Ratings (report)", "A b", "A b 2", "Ratings", "Data dictionary"]
    assert sheets["A b"][2:] == [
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
    pairs = Fold("Pairs", (table("", texts("Pair", ["x"] * rows)),))
    printed = on_pages([Heading(3, "Accuracy"), pairs, Heading(2, "Safety")])
    outline = [len(p.rows) if isinstance(p, Grid) else spelt(p.text) for p in printed]
    moved = ["The table is in the appendix, as A1.", "Safety", "Appendix: long tables"]
    rest = [61, "Safety"] if rows == 60 else [*moved, "A1. Accuracy · Pairs", 62]
    assert outline == ["Accuracy", "Pairs", *rest]


def test_a_row_that_is_taller_than_a_page_goes_on_to_the_next():
    blocks = [facts([("A", "Yes"), ("B", "word " * 4000)])]
    assert len(re.findall(rb"/Type\s*/Page\b", pdf_of(blocks, simulated=False))) > 2
    [written] = docx.Document(io.BytesIO(docx_of(blocks, simulated=False))).tables
    assert ["cantSplit" in row._tr.xml for row in written.rows] == [True, False]


def test_a_heat_map_has_its_headings_over_its_figures():
    [grid] = on_paper([table("", texts("Row", ["A", "B"]), numbers("A", ["", Cell("60%", 3)]))])
    assert [[cell.align for cell in row] for row in grid.rows] == [["left", "center"]] * 3


def test_a_small_table_is_never_split_between_pages():
    # Its heading would stand on both. One of these lengths of text ends near the foot of a page.
    small_table = table("", texts("Heading", list("abcdef")))
    for lines in range(26, 40, 2):
        pdf = pdf_of([*[paragraph("Line")] * lines, small_table], simulated=False)
        assert text_in(pdf).count("Heading") == 1
