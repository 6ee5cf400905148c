"""How rows become cases and answers."""

import pytest

from cases.importing.pipeline import read_answers
from tests.cases.importing.files import ASK, DOSE, FEVER, LONG, WIDE, YES, with_column


def test_without_ids_identical_questions_make_a_case(folder):
    file = folder.read([LONG[n][1:] for n in (0, 3, 1, 4, 2)])
    assert [(case.label, case.question) for case in file.cases] == [("1", DOSE), ("2", FEVER)]
    assert [answer.case for answer in file.answers] == ["1", "2", "1", "2"]


@pytest.mark.parametrize("ids", [("1.0", "1.1"), ("007", "7"), ("aB", "Ab")])
def test_ids_that_only_look_alike_are_kept(folder, ids):
    file = folder.read(with_column([row[1:] for row in WIDE], "id", *ids))
    assert tuple(case.label for case in file.cases) == ids


def test_other_spellings_are_one_case_system_group_and_subgroup(folder):
    file = folder.read(
        [
            ["case_id", "patient_id", "topic", "question", "system", "answer"],
            ["c1", "P1", "Renal", FEVER, "Model A", YES],
            ["C1", "p1", "Renal", FEVER, "Birch", YES],
            ["c2", "p1", "RENAL", DOSE, " model  a\u200b", ASK],
            ["c3", "", "Renal", "Why?", "Birch", ASK],
        ]
    )
    assert [(c.label, c.group) for c in file.cases] == [
        ("c1", "P1"),
        ("c2", "P1"),
        ("c3", "(case c3)"),
    ]
    assert [case.fields["topic"] for case in file.cases] == ["Renal"] * 3
    assert file.systems == ("Model A", "Birch")
    assert '"model a" is read as "Model A".' in file.notes


def test_a_column_that_varies_within_a_case_is_no_field(folder):
    file = folder.read(with_column(LONG, "retries", 1, 1, 2, ""), ".xlsx")
    assert [case.fields for case in file.cases] == [
        {"specialty": "General"},
        {"specialty": "Renal"},
    ]
    assert 'The column "retries" is ignored: it varies within a case, first on row 5.' in file.notes


@pytest.mark.parametrize("rows", [LONG, WIDE])
@pytest.mark.parametrize("nothing", [None, " ", "N/A"])
def test_an_empty_answer_is_missing(folder, suffix, rows, nothing):
    file = folder.read([*rows[:-1], [*rows[-1][:-1], nothing]], suffix)
    assert len(file.answers) == 3
    assert file.notes[-1] == '1 answer is missing: 1 from "Birch".'


@pytest.mark.parametrize("text", ["None", "Na", "0"])
def test_a_short_answer_is_not_missing(folder, text):
    assert folder.read([LONG[0], [*LONG[1][:-1], text]]).answers[0].text == text


def test_a_case_or_system_without_answers_is_left_out(folder):
    file = folder.read([*LONG, [13, "Why?", "Renal", "Cedar", ""]])
    assert (len(file.cases), file.systems) == (2, ("Aster", "Birch"))
    assert 'Cases left out because they have no answer: "13".' in file.notes
    assert 'Systems left out because they have no answer: "Cedar".' in file.notes


def test_an_answer_that_fills_an_excel_cell_is_noted(folder):
    file = folder.read([LONG[0], [*LONG[1][:-1], "x" * 32_767]], ".xlsx")
    assert file.notes[-1].startswith("Excel may have cut off 1 answer")


@pytest.mark.parametrize(
    ("row", "column", "cause"),
    [
        (
            [11, FEVER, "General", "ASTER", ASK],
            "answer",
            '"Aster" has a different answer to case "11" on line 1',
        ),
        (
            [11, DOSE, "General", "Cedar", ASK],
            "question",
            'case "11" has a different question on line 1',
        ),
        (["", DOSE, "", "Cedar", ASK], "case_id", "the case id is empty"),
        ([13, "", "", "Cedar", ASK], "question", "the question is empty"),
        ([13, DOSE, "", "", ASK], "system", "the system is empty"),
        (
            [13, DOSE, "", "Cedar", {"text": ASK}],
            "answer",
            'the answer of "Cedar" is an object, not text',
        ),
        (
            [13, DOSE, "", "Cedar", [ASK, ASK]],
            "answer",
            'the answer of "Cedar": it is a list of texts',
        ),
        ([13, DOSE, "", "Cedar", "a\0b"], "answer", 'the answer of "Cedar" contains a NUL'),
        (
            [13, "\ud83d?", "", "Cedar", ASK],
            "question",
            "the question contains half of a Unicode character",
        ),
        ([13, DOSE, ["\ud83d"], "Cedar", ASK], "", 'the column "specialty" contains half of a'),
    ],
)
def test_a_bad_row_is_named_with_its_cause(folder, row, column, cause):
    place = f'line 5, column "{column}"' if column else "line 5"
    assert folder.refusal([*LONG, row], ".jsonl").startswith(f"answers.jsonl, {place}: {cause}")


def test_a_case_cannot_be_in_two_groups(folder):
    message = folder.refusal(with_column(LONG, "group", "a", "b", "c", "c"))
    assert 'case "11" is in group "b" here, but in "a" above' in message


@pytest.mark.parametrize(
    ("kind", "place"), [(".csv", "row 8 (line 10)"), (".xlsx", 'sheet "Data", row 8')]
)
def test_rows_are_numbered_as_the_editor_shows_them(folder, kind, place):
    rows = [[], ["Title"], *LONG, [13, "", "", "Aster", ASK]]
    assert f'answers{kind}, {place}, column "question": the' in folder.refusal(rows, kind)


def test_problems_are_listed_together_then_counted(folder):
    lines = folder.refusal([LONG[0], *([n, "Q", "", "", ASK] for n in range(25))]).splitlines()
    assert lines[0] == "answers.csv has 25 problems:"
    assert [line.split(":")[0].strip() for line in lines[1:-1]] == [
        f'row {n}, column "system"' for n in range(2, 12)
    ]
    assert lines[-1].strip() == "and 15 more."


def test_a_message_carries_no_terminal_codes(folder):
    assert r'"\x1b[2J"' in folder.refusal([LONG[0], [1, "Q", "", "\x1b[2J", "a\0"]], ".jsonl")


def test_a_case_without_a_patient_joins_no_patients_group(tmp_path):
    path = tmp_path / "answers.csv"
    path.write_text("case_id,patient_id,question,gpt-4\n1,2,Why?,Rest.\n2,,How?,Walk.\n")
    assert [case.group for case in read_answers(path).cases] == ["2", "(case 2)"]
