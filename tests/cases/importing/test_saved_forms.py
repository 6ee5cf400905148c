"""However a file was saved, it holds the same study."""

import io
import json

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from cases.material.answer_file import AnswerRow, CaseRow
from cases.tables.readers.text import read_lines
from tests.cases.importing.files import (
    ASK,
    DOSE,
    FEVER,
    LONG,
    MILD,
    ONE,
    WIDE,
    YES,
    as_csv,
    as_json_lines,
    as_workbook,
)

STUDY = (
    (
        CaseRow("11", FEVER, "11", {"specialty": "General"}, ()),
        CaseRow("12", DOSE, "12", {"specialty": "Renal"}, ()),
    ),
    (
        AnswerRow("11", "Aster", YES),
        AnswerRow("11", "Birch", MILD),
        AnswerRow("12", "Aster", ONE),
        AnswerRow("12", "Birch", ASK),
    ),
    ("Aster", "Birch"),
)
either_layout = pytest.mark.parametrize("rows", [LONG, WIDE], ids=["long", "wide"])


def study(file):
    return file.cases, file.answers, file.systems


def each_cell(rows, change):
    return [[change(str(cell)) for cell in row] for row in rows]


CELL_CHANGES = {
    "clean": lambda rows: rows,
    "stray spaces": lambda rows: each_cell(rows, lambda cell: f" {cell}\u00a0"),
    "escaped line breaks": lambda rows: each_cell(rows, lambda c: c.replace("\n", "_x000D_\n")),
    "float ids": lambda rows: [rows[0], *([float(row[0]), *row[1:]] for row in rows[1:])],
    "other headers": lambda rows: [["Case ID", "PREGUNTA", "Specialty", *rows[0][3:]], *rows[1:]],
    "empty named column": lambda rows: [[*rows[0], "Cedar"], *([*row, ""] for row in rows[1:])],
    "row index": lambda rows: [["", *rows[0]], *([n, *row] for n, row in enumerate(rows[1:]))],
    "repeated row": lambda rows: [*rows, rows[-1]],
}
GRID_CHANGES = {
    "title": lambda rows: [["Pilot, round 2; final"], ["Question", "Is it safe?"], [], *rows],
    "empty rows": lambda rows: [[], rows[0], [""] * 5, *rows[1:], [" "] * 5],
    "empty columns": lambda rows: [["", *row[:2], "", *row[2:], "", ""] for row in rows],
    "repeated header": lambda rows: [*rows[:2], rows[0], *rows[2:]],
}
TEXT_FORMS = {
    "semicolons": lambda rows: as_csv(rows, delimiter=";"),
    "tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "declared separator": lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";"),
    "title and semicolons": lambda rows: "One, two, three\n" + as_csv(rows, delimiter=";"),
    "separator after each row": lambda rows: as_csv([rows[0], *([*row, ""] for row in rows[1:])]),
    "CRLF": lambda rows: as_csv(rows).replace("\n", "\r\n"),
    "CR": lambda rows: as_csv(rows).replace("\n", "\r"),
    "doubled CR": lambda rows: as_csv(rows).replace("\n", "\r\r\n"),
    "byte-order mark": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "Windows-1252": lambda rows: as_csv(rows).encode("cp1252"),
}


@either_layout
@pytest.mark.parametrize("change", CELL_CHANGES)
def test_untidy_cells(folder, rows, suffix, change):
    assert study(folder.read(CELL_CHANGES[change](rows), suffix)) == STUDY


@either_layout
@pytest.mark.parametrize("kind", [".csv", ".xlsx"])
@pytest.mark.parametrize("change", GRID_CHANGES)
def test_untidy_grid(folder, rows, kind, change):
    assert study(folder.read(GRID_CHANGES[change](rows), kind)) == STUDY


@either_layout
@pytest.mark.parametrize("form", TEXT_FORMS)
def test_csv_dialects(folder, rows, form):
    assert study(folder.read(TEXT_FORMS[form](rows), ".CSV")) == STUDY


def test_excel_unicode_text(folder):
    assert study(folder.read(as_csv(WIDE, delimiter="\t").encode("utf-16"), ".txt")) == STUDY


def test_joined_json_lines_files_with_other_key_case(folder):
    second = as_json_lines([[key.upper() for key in LONG[0]], *LONG[3:]])
    content = as_json_lines(LONG[:3]).encode("utf-8-sig") + b"\r\n" + second.encode("utf-8-sig")
    assert study(folder.read(content, ".jsonl")) == STUDY


def test_a_unicode_line_separator_stays_inside_its_answer(folder):
    line = json.dumps({"question": "Q", "gpt-4": "one\u2028two"}, ensure_ascii=False)
    assert folder.read(line, ".jsonl").answers[0].text == "one\u2028two"


def test_an_indented_list_stays_flat(folder):
    file = folder.read([["question", "gpt-4"], ["Q", "\n  - rest\n  - fluids\n"]])
    assert file.answers[0].text == "- rest\n- fluids"


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")))
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "utf8.csv"
    path.write_bytes(f"{text}?".encode())
    lines, notes = read_lines(path)
    assert ("".join(lines), notes) == (f"{text}?", ())


@pytest.mark.parametrize("text", ["é", "¿Año?", "5 µg ± 2 °C", "não, só às vezes", "“€”"])
def test_short_western_text_is_read_exactly_and_noted(folder, text):
    file = folder.read(f'question,gpt-4\nQ,"{text}"'.encode("cp1252"))
    assert file.answers[0].text == text
    assert "Windows-1252" in file.notes[0]


def test_a_question_is_needed_only_on_the_first_row_of_its_case(folder):
    rows = [LONG[0], LONG[1], [11, "", "", "Birch", MILD], *LONG[3:]]
    assert study(folder.read(rows)) == STUDY


def test_merged_cells_count_on_each_row(folder):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(LONG):
            sheet.write_row(number, 0, row)
        for top in (1, 3):
            for column in range(3):
                sheet.merge_range(top, column, top + 1, column, LONG[top][column])
    assert study(folder.read(out.getvalue(), ".xlsx")) == STUDY


def test_the_only_sheet_with_a_table_is_found(folder):
    file = folder.read(as_workbook(About=[["Read me"]], Data=WIDE, Spare=[]), ".xlsx")
    assert study(file) == STUDY
    assert file.notes[0] == 'Read only the sheet "Data".'


def test_two_sheets_with_tables_need_a_choice(folder):
    workbook = as_workbook(Pilot=WIDE[:2], Main=LONG)
    assert '"Pilot", "Main" could hold the answers. Choose one sheet' in folder.refusal(
        workbook, ".xlsx"
    )
    assert 'The sheets are "Pilot", "Main"' in folder.refusal(workbook, ".xlsx", sheet="Third")
    assert study(folder.read(workbook, ".xlsx", sheet=" main")) == STUDY
