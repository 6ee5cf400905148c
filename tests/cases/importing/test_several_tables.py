"""Files, sheets and ZIPs that only together make a study; runs; and the choice of columns."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from annotate.errors import Refusal
from cases.importing.preview import likely_identifiers
from cases.material.answer_file import CaseRow
from cases.tables.problems import each_problem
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
    as_workbook,
    with_column,
)

QUESTIONS = [["id", "question", "specialty"], [11, FEVER, "General"], [12, DOSE, "Renal"]]
ASTER = [["id", "answer"], [12, ONE], [11, YES]]
BIRCH = [["question", "response"], [DOSE, ASK], [FEVER, MILD]]
ANSWERS = {("11", "Aster", YES), ("11", "Birch", MILD), ("12", "Aster", ONE), ("12", "Birch", ASK)}
RUNS = ["id", "question", "system", "run", "answer"]


def answers(file):
    return {(answer.case, answer.system, answer.text) for answer in file.answers}


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.mark.parametrize("name", ["wide.xls", "wide.ods"])
def test_other_workbooks(folder, name):
    content = (Path(__file__).parent / "samples" / name).read_bytes()
    assert answers(folder.read(content, Path(name).suffix)) == ANSWERS


def test_repeated_cells_in_an_open_document_do_not_fill_the_memory(folder):
    with zipfile.ZipFile(Path(__file__).parent / "samples/wide.ods") as sample:
        members = {name: sample.read(name) for name in sample.namelist()}
    repeated = b'<table:table-row table:number-rows-repeated="2000000">'
    members["content.xml"] = members["content.xml"].replace(b"<table:table-row>", repeated)
    assert "over the limit of 20,000,000 cells" in folder.refusal(zipped(members), ".ods")


def test_json_as_a_list_under_a_key_by_id_and_by_column(folder):
    rows = [dict(zip(WIDE[0], row, strict=True)) for row in WIDE[1:]]
    by_id = {row["case_id"]: {k: v for k, v in row.items() if k != "case_id"} for row in rows}
    by_column = {name: {n: row[name] for n, row in enumerate(rows)} for name in WIDE[0]}
    for document in (rows, {"version": 2, "data": rows}, by_id, by_column):
        assert answers(folder.read(json.dumps(document, indent=1), ".json")) == ANSWERS


def test_a_file_for_each_system_joined_by_id_or_by_question(folder):
    file = folder.read_all({"Birch.csv": BIRCH, "Aster answers.csv": ASTER, "set.csv": QUESTIONS})
    assert answers(file) == ANSWERS
    assert [case.fields for case in file.cases] == [{"specialty": s} for s in ("General", "Renal")]


def test_a_sheet_for_each_system(folder):
    workbook = as_workbook(Questions=QUESTIONS, Aster=ASTER, Birch=BIRCH)
    assert answers(folder.read(workbook, ".xlsx")) == ANSWERS


def test_sheets_of_different_cases_are_read_together_only_if_asked(folder):
    workbook = as_workbook(First=WIDE[:2], Second=[WIDE[0], WIDE[2]])
    assert "Choose one sheet, or all" in folder.refusal(workbook, ".xlsx")
    assert answers(folder.read(workbook, ".xlsx", all_sheets=True)) == ANSWERS


def test_the_answer_beside_the_questions_is_no_system(folder):
    key = with_column(QUESTIONS, "answer", "It is a fever, by any definition.", "Only one.")
    for choice in (None, "answer"):
        files = {"Questions v2.csv": key, "Aster.csv": ASTER}
        assert folder.read_all(files, answer=choice).systems == ("Aster",)
    with pytest.raises(Refusal, match="not clear whether answers are in"):
        folder.read_all({"exam.csv": key, "Aster.csv": ASTER})


def test_nothing_about_one_system_becomes_a_subgroup(folder):
    rows = with_column(with_column(ASTER, "vendor", "Acme", "Acme"), "correct", 1, 0)
    rows = with_column(rows, "title", "gemma2-q1", "gemma2-q2")
    file = folder.read_all({"questions.csv": QUESTIONS, "Aster.csv": rows}, answer="answer")
    assert {name for case in file.cases for name in case.fields} == {"specialty"}


def test_files_refer_to_the_cases_that_a_study_has(folder):
    known = [CaseRow("1", DOSE, "1", {}, ()), CaseRow("11", "Why?", "11", {}, ())]
    file = folder.read_all({"b.csv": BIRCH}, known, system_name="Birch")
    assert answers(file) == {("1", "Birch", ASK), ("2", "Birch", MILD)}
    file = folder.read_all({"a.csv": [ASTER[0], ASTER[2]]}, known, system_name="Aster")
    assert [(case.label, case.question) for case in file.cases] == [("11", "Why?")]


def test_the_problems_of_all_files_and_sheets_come_together(folder):
    sheets = as_workbook(Aster=[*ASTER, [13, YES]], Birch=[["id", "answer"], [11, MILD], [11, ASK]])
    with pytest.raises(Refusal) as refused:
        folder.read_all({"questions.csv": QUESTIONS, "all.xlsx": sheets})
    assert [problem.partition(" on row")[0] for problem in each_problem(refused.value)] == [
        'all.xlsx, sheet "Aster", row 4, column "id": no question has the case id "13".',
        'all.xlsx, sheet "Birch", row 3, column "answer": "Birch" has a different answer '
        'to case "11"',
    ]


def test_a_file_longer_than_the_part_that_tells_its_encoding(folder, monkeypatch):
    for judged in range(60, 76, 4):
        monkeypatch.setattr("cases.tables.readers.text._JUDGED_BYTES", judged)
        for encoding in ("utf-8", "utf-16"):
            assert answers(folder.read(as_csv(WIDE).encode(encoding))) == ANSWERS
    late = as_csv([WIDE[0], [1, "Why?" * 20, "", YES, MILD]]).encode("cp1252")
    assert "encoding changes" in folder.refusal(late)


def test_questions_without_answers(folder):
    file = folder.read(QUESTIONS)
    assert ([case.question for case in file.cases], file.answers) == ([FEVER, DOSE], ())


def test_the_header_row_can_be_chosen(folder):
    rows = [["id", "question", "system", "answer", "group"], *WIDE]
    assert answers(folder.read(rows, header_row=2)) == ANSWERS


def test_a_field_is_shown_only_if_chosen(folder):
    assert folder.read(WIDE).cases[0].parts == ()
    [fact] = folder.read(WIDE, shown=("specialty",)).cases[0].parts
    assert (fact.kind, fact.label.lower(), fact.markdown) == ("fact", "specialty", "General")


def test_a_column_that_differs_by_system_cannot_be_shown(folder):
    rows = with_column(LONG, "maker", "Acme", "Zenith", "Acme", "Zenith")
    assert "different facts" in folder.refusal(rows, shown=("maker",))


@pytest.mark.parametrize("runs", [(1, 2, 1, 2), (0, 1, 0, 1), (9, 10, "a", "b"), (1, 2, 3, 4)])
def test_each_run_is_a_case_of_its_own_in_one_group(folder, runs):
    given = zip(("Aster", "Aster", "Birch", "Birch"), runs, (YES, MILD, ONE, ASK), strict=True)
    file = folder.read([RUNS, *([7, FEVER, *row] for row in given), [7, "", "Dr", "", "Rest."]])
    assert [(case.label, case.group) for case in file.cases] == [("7", "7"), ("7 (run 2)", "7")]
    assert answers(file) == {
        *(("7", "Aster", YES), ("7", "Birch", ONE), ("7", "Dr", "Rest.")),
        *(("7 (run 2)", "Aster", MILD), ("7 (run 2)", "Birch", ASK)),
    }


def test_an_id_that_numbers_runs_does_not_part_them(folder):
    file = folder.read([RUNS, [1, FEVER, "Aster", 1, YES], [2, FEVER, "Aster", 2, MILD]])
    assert len({case.group for case in file.cases}) == 1


def test_a_zip_of_folders_named_after_their_systems(folder):
    members = {
        "study/questions.csv": as_csv(QUESTIONS),
        "study/Aster/out.csv": as_csv(ASTER),
        "study/Birch/out.csv": as_csv(BIRCH),
        "__MACOSX/study/._questions.csv": b"\0\5",
    }
    assert answers(folder.read_all({"all.zip": zipped(members)})) == ANSWERS


@pytest.mark.parametrize("name", ["../out.csv", "/out.csv", "a\\..\\..\\out.csv", "C:out.csv"])
def test_a_zip_writes_nothing_outside_its_folder(folder, name):
    assert "would lie outside it" in folder.refusal(zipped({name: as_csv(WIDE)}), ".zip")


def test_a_zip_is_refused_by_its_unpacked_size_or_if_damaged(folder):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("scan.png", b"")
        archive.getinfo("scan.png").file_size = 501 * 2**20
    assert "over the limit of 500 MB" in folder.refusal(out.getvalue(), ".zip")
    assert "damaged" in folder.refusal(zipped({"a.csv": as_csv(WIDE)})[:-30], ".zip")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Write to ana.ruiz@example.org.", ["mail address"]),
        ("Call (415) 555-0134 or +44 20 7946 0958.", ["phone number"] * 2),
        ("Tel: 612 345 678", ["phone number"]),
        ("MRN: 00482913, NHS number 943 476 5919", ["record number"] * 2),
        ("Take 500-1000 mg; platelets 150 000; 2019-03-14; doi 10.1001/jama.2019.1234", []),
    ],
)
def test_likely_identifiers(text, kinds):
    assert [kind for kind, _ in likely_identifiers(text)] == kinds
