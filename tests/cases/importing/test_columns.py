"""Which column is taken for what."""

import pytest

from tests.cases.importing.files import ASK, DOSE, FEVER, LONG, MILD, ONE, WIDE, YES, with_column

REMARKS = (
    "Checked against the guideline by our registrar.",
    "The second of these seems a little vague.",
)


def wide(*systems):
    return [["id", "question", *systems], [1, FEVER, YES, MILD], [2, DOSE, ONE, ASK]]


@pytest.mark.parametrize(
    "headers",
    [
        ["QuestionID", "Prompt", "topic", "Model name", "Response"],
        ["ID del caso", "Pregunta", "tema", "Modelo", "Respuesta"],
        ["Nº", "Questão", "tema", "Sistema", "Resposta"],
    ],
)
def test_usual_headers(folder, headers):
    file = folder.read([headers, *LONG[1:]])
    assert [(case.label, case.question) for case in file.cases] == [("11", FEVER), ("12", DOSE)]
    assert file.systems == ("Aster", "Birch")


@pytest.mark.parametrize(
    ("headers", "systems"),
    [
        (("gpt-4", "physician"), ("gpt-4", "physician")),
        (("Model A", "Model B"), ("Model A", "Model B")),
        (("Zyntra", "claude"), ("Zyntra", "claude")),
        (("gpt-4.1", "gpt-41"), ("gpt-4.1", "gpt-41")),
        (("gpt-4-answer", "Respuesta de Zyntra"), ("gpt-4", "Zyntra")),
        (("Answer A", "Answer B"), ("Answer A", "Answer B")),
    ],
)
def test_plain_wide_files_need_no_options(folder, headers, systems):
    assert folder.read(wide(*headers)).systems == systems


@pytest.mark.parametrize(
    "header",
    ["comments", "Reviewer notes", "References", "referenceNotes", "Observações", "Dificultad"],
)
def test_a_column_about_the_case_is_a_field(folder, header):
    file = folder.read(with_column(wide("Aster", "Birch"), header, *REMARKS))
    assert file.systems == ("Aster", "Birch")
    assert file.cases[0].fields == {header.lower(): REMARKS[0]}
    assert f'Columns kept as case fields: "{header}".' in file.notes


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("ward", ("North", "South")),
        ("answer", REMARKS),
        ("gpt-4 with references", REMARKS),
        ("Symptom Checker", REMARKS),
        ("Meta AI", REMARKS),
        ("doctor", ("Dr Ruiz", "Dr Chen")),
        ("", REMARKS),
    ],
)
def test_a_doubtful_column_is_asked_about(folder, header, values):
    rows = with_column(wide("Aster", "Model B"), header, *values)
    assert "it is not clear whether answers are in" in folder.refusal(rows)
    assert folder.read(rows, systems=("Aster", "Model B")).systems == ("Aster", "Model B")


def test_a_seldom_filled_unknown_column_is_asked_about(folder):
    rows = with_column([*wide("Aster", "Birch"), [3, "Why?", ASK, ONE]], "JB", "", REMARKS[0], "")
    assert 'whether answers are in "JB". Choose' in folder.refusal(rows)


def test_a_column_of_numbers_is_a_field(folder):
    file = folder.read(with_column(wide("Aster", "Birch"), "eGFR", "45.0", "90.0"))
    assert [case.fields for case in file.cases] == [{"egfr": "45"}, {"egfr": "90"}]


def test_no_field_carries_a_system_name_or_a_left_out_answer(folder):
    file = folder.read(with_column(WIDE, "Aster score", 4, 5), systems=("aster",))
    assert file.systems == ("Aster",)
    assert file.cases[0].fields == {"specialty": "General"}
    assert 'Columns ignored: "Birch", "Aster score".' in file.notes


def test_unknown_headers_can_be_named(folder, suffix):
    rows = [["Fall", "Frage", "Fach", "Produkt", "Text"], *LONG[1:]]
    assert "recognised as the question" in folder.refusal(rows, suffix)
    assert "the answer column and any system" in folder.refusal(rows, suffix, question="Frage")
    file = folder.read(rows, suffix, case="fall", question="FRAGE", system="Produkt", answer="text")
    assert (len(file.cases), len(file.answers)) == (2, 4)
    assert (
        file.notes[0]
        == 'Columns used: case id "Fall", question "Frage", system "Produkt", answer "Text".'
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (with_column(LONG, "model", *"abcd"), {}, "could hold the system. Choose one"),
        (with_column(WIDE, "ASTER ", YES, ONE), {}, 'in "Aster (column D)", "ASTER (column F)"'),
        (wide("gpt-4", "GPT-4 answer"), {}, "name the same system"),
        (WIDE, {"systems": ("Aster", "Cedar")}, '"Cedar" was chosen, but there is no such'),
        (WIDE, {"systems": ("Aster", "aster")}, 'name the column "Aster" twice'),
        (LONG, {"systems": ("system",), "answer": "answer"}, "Choose only one kind"),
        (WIDE, {"sheet": "Data"}, "Choose no sheet"),
        (WIDE, {"header_row": 9}, "row 9 was chosen as the header, but it is empty"),
        (WIDE[1:], {}, "add a header row"),
    ],
)
def test_unclear_columns_name_the_remedy(folder, rows, options, message):
    assert message in folder.refusal(rows, **options)


def test_an_id_that_numbers_the_answers_is_not_the_case_id(folder):
    rows = with_column([row[1:] for row in LONG], "id", 7, 8, 9, 10)
    file = folder.read(rows)
    assert [case.label for case in file.cases] == ["1", "2"]
    assert 'Columns ignored: "id".' in file.notes
    assert len(folder.read(rows, case="id").cases) == 4
