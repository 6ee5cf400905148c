"""A fault refuses a file only in a column that is used."""

import io

import pytest
import xlsxwriter

from annotate.errors import Refusal
from cases.importing.people import read_people
from cases.importing.prices import read_prices
from tests.cases.importing.files import ASK, MILD, ONE, WIDE, YES, with_column

ANSWERS = [YES, MILD, ONE, ASK]


def texts(file):
    return [answer.text for answer in file.answers]


@pytest.mark.parametrize("header", ["Points", "notes", "#REF!"])
def test_two_columns_of_one_name(folder, header):
    rows = with_column(with_column(WIDE, header, 3, "#REF!"), header, "#¡DIV/0!", -1)
    assert texts(folder.read(rows)) == ANSWERS


def test_neither_is_taken_for_a_system_unasked(folder):
    saved = "question,gpt-4,Points,Points\nQ,Rest.,about 3,3\nR,Walk.,1,2\n"
    assert 'answers are in "Points (column C)"' in folder.refusal(saved)


def test_one_name_ignores_both_and_a_letter_chooses_one(folder):
    rows = with_column(with_column(WIDE, "Cedar", MILD, YES), "Cedar", ASK, ONE)
    assert texts(folder.read(rows, ignored=("Cedar",))) == ANSWERS
    assert texts(folder.read(rows, systems=("Cedar (column G)",))) == [ASK, ONE]
    assert "have the same name" in folder.refusal(rows, systems=("Cedar",))
    assert "have the same name" in folder.refusal(rows, answer="Cedar")


@pytest.mark.parametrize("header", ["question", "specialty"])
def test_a_second_column_of_a_name_that_is_read_is_asked_about(folder, header):
    assert f'"{header} (column F)"' in folder.refusal(with_column(WIDE, header, "a", "b"))


@pytest.mark.parametrize(
    "note", ['"Mild" it says', '"unclosed', '"He said "no", twice"', '"a" and "b"', "#VALUE!"]
)
def test_a_faulty_cell(folder, note):
    saved = f'id,question,notes,gpt-4\n1,Q,{note},"Rest,\n""now"""\n2,R,"a, b",Walk\n3,S,,#N/A\n'
    assert texts(folder.read(saved)) == ['Rest,\n"now"', "Walk"]
    assert 'row 2, column "notes"' in folder.refusal(saved, systems=("notes",))


@pytest.mark.parametrize(
    "said", [['"Mild" means under 38.', "No."], ['"Rest', "Walk"], ['"Rest', 'A cut of 2"']]
)
def test_a_quote_in_an_unquoted_tsv_is_text(folder, said):
    saved = "id\tquestion\tgpt-4\n1\tQ\t{}\n2\tR\t{}\n".format(*said)
    assert texts(folder.read(saved, ".tsv")) == said


def test_a_quoted_tsv_that_was_cut_off_is_refused(folder):
    assert "not closed" in folder.refusal('id\tquestion\tgpt-4\n1\tQ\t"Take no', ".tsv")


def test_a_workbooks_error_is_no_missing_answer(folder):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(with_column(WIDE, "check", 1, 2)):
            sheet.write_row(number, 0, row)
        sheet.write_formula("F3", "=Z9", None, "#REF!")
    assert texts(folder.read(out.getvalue(), ".xlsx")) == ANSWERS
    refusal = folder.refusal(out.getvalue(), ".xlsx", systems=("check",))
    assert 'row 3, column "check"' in refusal
    assert "#REF!" in refusal


def test_other_importers(tmp_path):
    path = tmp_path / "list.csv"
    path.write_text('name,email,test,price,x,x\nAna Ruiz,ana@example.org,CBC,12,#REF!,"a" b\n')
    assert [person.name for person in read_people(path)] == ["Ana Ruiz"]
    path.write_text('test,price,x,x\nCBC,12,#REF!,"a" b\n')
    assert list(read_prices(path).values()) == [12]
    path.write_text("name,email,email\nAna Ruiz,ana@example.org,bo@example.org\n")
    with pytest.raises(Refusal, match="column C"):
        read_people(path)


def test_numbers_with_one_odd_cell_are_no_system_unasked(folder):
    rows = [f"Q{n},Yes {n},{minutes}" for n, minutes in enumerate(["about 3", 1, 2, 4])]
    assert 'answers are in "minutes"' in folder.refusal(
        "\n".join(["question,gpt-4,minutes", *rows])
    )


@pytest.mark.parametrize(("above", "below"), [("id,question", ","), (",", "id,question")])
def test_each_systems_name_may_stand_over_its_columns(folder, above, below):
    lines = [f"{above},Aster,,Birch,", f"{below},Response,Score,Response,Score"]
    file = folder.read("\n".join([*lines, "1,Fever?,Rest.,4,Drink.,2", "2,Cut?,Wash.,3,Sew.,1"]))
    assert [(a.system, a.text) for a in file.answers[:2]] == [
        ("Aster", "Rest."),
        ("Birch", "Drink."),
    ]


def test_an_input_is_part_of_the_question(folder):
    saved = "id,instruction,input,gpt-4\n1,Advise.,I cough.,Rest.\n2,Define gout.,<noinput>,Pain.\n"
    assert [c.question for c in folder.read(saved).cases] == ["Advise.\n\nI cough.", "Define gout."]
    assert folder.read(saved, question="input").cases[0].question == "I cough."


def test_promptfoos_grades_are_no_part_of_an_answer(folder):
    rows = [
        ["question", "[openai:gpt-4o] Answer: {{question}}", "[claude-3] Answer: {{question}}"],
        ["Fever?", "[PASS] (1.00)\n\nRest.\n\nPass Reason: All passed", "[ERROR] (0.00)\n\n429"],
        ["Cut?", "[FAIL] (0.00, tone: 0.50)\n\nSew.\n\nFail Reason: Not\nWash", "[PASS] Wash."],
    ]
    found = {(answer.system, answer.text) for answer in folder.read(rows).answers}
    assert found == {("openai:gpt-4o", "Rest."), ("openai:gpt-4o", "Sew."), ("claude-3", "Wash.")}
