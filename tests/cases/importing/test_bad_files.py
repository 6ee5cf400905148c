"""Damaged files, and the limits."""

import io
import json
import zipfile

import pytest
import xlsxwriter

from annotate.errors import Refusal
from cases.importing.pipeline import read_answers
from tests.cases.importing.files import LONG, as_csv, as_workbook

HEADER = "id,question,gpt-4,notes\n"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0"
MEGABYTE = 2**20


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        (".csv", HEADER + "1,Q,Rest, then walk,\n2,R,Rest,\n", "row 2: it has 5 cells"),
        (".csv", HEADER + "1,Q,Rest,\n2,R\n", "row 3: it has 2 cells, but the header has 4"),
        (".csv", HEADER + '1,Q,"Rest,\n2,R,Walk,\n', '"gpt-4", a double quote is not closed'),
        (".csv", HEADER + '1,Q,"Rest,\n2,R,"Walk",\n', '"gpt-4", a double quote is not closed'),
        (
            ".csv",
            HEADER + "1,Q,a\0b,\n",
            'row 2, column "gpt-4": the answer of "gpt-4" contains a NUL',
        ),
        (".csv", "question,gpt\0\nQ,A\n", 'the header "gpt\\x00" contains a NUL'),
        (".csv", HEADER, "there are no rows of answers"),
        (".csv", ",,\n,,\n", "there are no rows of answers"),
        (".csv", b"\xef\xbb\xbf\r\n", "the file is empty"),
        (".csv", [LONG[0], [1, "Q", "", "Aster", ""]], "every answer is empty"),
        (".csv", as_workbook(Data=LONG), "give it the extension .xlsx"),
        (".csv", as_csv(LONG).encode("utf-16-le"), "Save it as UTF-8"),
        (".jsonl", '{"question": "Q"}\n\n{"question": "R', "line 3: it is not valid JSON"),
        (".jsonl", '["Q", "A"]', "line 1: each line must be one JSON object"),
        (".jsonl", json.dumps({"question": "Q"}, indent=2), "one JSON document"),
        (".jsonl", '{"answer": "A", "answer": "B"}', 'the key "answer" appears twice'),
        (".jsonl", '{"question": "Q", "gpt": "A", "GPT": "B"}', 'the key "gpt" appears twice'),
        (".jsonl", '{"id": ' + "9" * 5000 + "}", "a number too long"),
        (".xlsx", as_workbook(Data=LONG)[:-200], "damaged"),
        (".xlsx", as_csv(LONG), "damaged"),
        (".xlsx", as_workbook(Data=[]), "there are no rows of answers"),
        (".pdf", as_csv(LONG), "Save the answers as one of .csv"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_its_cause(folder, kind, content, message):
    assert message in folder.refusal(content, kind)


def test_empty_and_binary_files(folder, suffix):
    assert "the file is empty" in folder.refusal(b"", suffix)
    assert "damaged" in folder.refusal(PNG, suffix)


@pytest.mark.parametrize(("name", "message"), [("gone.csv", "no such file"), (".", "a folder")])
def test_a_path_that_is_no_file(tmp_path, name, message):
    with pytest.raises(Refusal, match=message):
        read_answers(tmp_path / name)


@pytest.mark.parametrize(
    ("column", "limit"),
    [("answer", 200_000), ("question", 200_000), ("id", 200), ("system", 200), ("group", 200)],
)
def test_length_limits(folder, column, limit):
    def rows(length):
        row = {"id": 1, "group": "g", "question": "Q", "system": "S", "answer": "A"}
        return [list(row), list((row | {column: "x" * length}).values())]

    assert len(folder.read(rows(limit)).answers) == 1
    assert f"has {limit + 1:,} characters; the limit is {limit:,}" in folder.refusal(
        rows(limit + 1)
    )


def test_a_system_name_in_a_header_has_the_same_limit(folder):
    assert "the limit is 200" in folder.refusal([["question", "Aster", "x" * 201], ["Q", "A", "B"]])


@pytest.mark.parametrize("layout", ["long", "wide"])
def test_system_limit(folder, layout):
    def rows(count):
        names = [f"s{n}" for n in range(count)]
        if layout == "wide":
            return [["question", *names], ["Q", *["Rest."] * count]]
        return [["question", "system", "answer"], *(["Q", name, "Rest."] for name in names)]

    assert len(folder.read(rows(1000)).systems) == 1000
    assert "the limit is 1,000 systems" in folder.refusal(rows(1001))


def test_nesting_limit(folder):
    def line(depth):
        return (
            '{"question": "Q", "gpt-4": "A", "tags": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"
        )

    assert len(folder.read(line(64), ".jsonl").answers) == 1
    assert "the limit is 64 levels" in folder.refusal(line(65), ".jsonl")
    assert "the limit is 64 levels" in folder.refusal(line(100_000), ".jsonl")


def test_file_size_limit(tmp_path):
    path = tmp_path / "answers.csv"
    with path.open("wb") as sparse:
        sparse.truncate(500 * MEGABYTE + 1)
    with pytest.raises(Refusal, match="over the limit of 500 MB"):
        read_answers(path)


def test_unpacked_size_limit(folder):
    out = io.BytesIO(as_workbook(Data=LONG))
    with zipfile.ZipFile(out, "a") as archive:
        archive.writestr("xl/media/scan.bmp", b"")
        archive.getinfo("xl/media/scan.bmp").file_size = 500 * MEGABYTE
    assert "unpacked, the file is over the limit of 500 MB" in folder.refusal(
        out.getvalue(), ".xlsx"
    )


def test_a_stray_cell_far_from_the_table_does_not_fill_the_memory(folder):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, LONG[0])
        sheet.write("AB1048576", "x")
    assert "reaches row 1,048,576 and column AB" in folder.refusal(out.getvalue(), ".xlsx")


def test_cell_limit_for_json_lines_whose_keys_all_differ(folder):
    content = "".join(f'{{"key{n}": 1}}\n' for n in range(5000))
    assert "the limit is 20,000,000 cells" in folder.refusal(content, ".jsonl")
