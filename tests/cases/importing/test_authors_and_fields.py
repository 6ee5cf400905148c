"""The columns by which cases are matched to reviewers."""

import pytest

from tests.cases.importing.files import ASK, LONG, ONE, WIDE, with_column

BARE_LONG, BARE_WIDE = ([[*row[:2], *row[3:]] for row in rows] for rows in (LONG, WIDE))


@pytest.mark.parametrize("header", ["case_author", "Question author", "Autor del caso", "Author"])
def test_case_authors_in_a_wide_file(folder, suffix, header):
    file = folder.read(with_column(BARE_WIDE, header, "Ruiz, Ana; bo@x.org;", "N/A"), suffix)
    assert [case.authors for case in file.cases] == [("Ruiz, Ana", "bo@x.org"), ()]
    assert file.systems == ("Aster", "Birch")
    assert file.cases[0].fields == {}


def test_the_authors_on_a_cases_rows_add_up(folder):
    rows = with_column(LONG, "case_authors", ["Ana"], "ana; Bo", "", ["Cy", None])
    assert [case.authors for case in folder.read(rows, ".jsonl").cases] == [("Ana", "Bo"), ("Cy",)]


@pytest.mark.parametrize("header", ["author", "answer_author", "Answered by"])
def test_answer_authors(folder, suffix, header):
    file = folder.read(with_column(BARE_LONG, header, "Ana", "Ana", "-", " Bo "), suffix)
    assert [answer.author for answer in file.answers] == ["Ana", "Ana", "", "Bo"]
    assert [(case.authors, case.fields) for case in file.cases] == [((), {})] * 2


def test_no_author_column_becomes_a_field(folder):
    rows = BARE_LONG
    for header, name in [("author", "Ana"), ("answer_author", "Bo"), ("author_name", "Cy")]:
        rows = with_column(rows, header, *[name] * 4)
    file = folder.read(rows)
    assert (file.cases[0].authors, file.answers[0].author) == (("Ana",), "Bo")
    assert file.cases[0].fields == {}
    wide = folder.read(with_column(BARE_WIDE, "answer_author", "Ana", "Bo"))
    assert 'Columns ignored: "answer_author".' in wide.notes


def test_an_answer_has_one_author(folder):
    rows = with_column([*LONG[:2], LONG[1]], "author", "Ana", "Bo")
    assert (
        'row 3 (line 5), column "author": the answer of "Aster" to case "11" is by "Bo"'
        in folder.refusal(rows)
    )


@pytest.mark.parametrize(
    ("header", "name", "values"),
    [
        ("Speciality", "specialty", ("Renal", "General")),
        ("Idioma", "language", ("es", "en")),
        ("Institution", "institution", ("St Mary's", "La Paz")),
        ("Hospital", "institution", ("St Mary's", "La Paz")),
        ("Reference answer", "reference", (ASK, ONE)),
        ("groundTruth", "reference", (ASK, ONE)),
    ],
)
def test_known_fields_get_one_name(folder, header, name, values):
    long = with_column(BARE_LONG, header, *[value for value in values for _ in range(2)])
    for rows in (long, with_column(BARE_WIDE, header, *values)):
        file = folder.read(rows)
        assert [case.fields for case in file.cases] == [{name: value} for value in values]
        assert file.systems == ("Aster", "Birch")


def test_the_exact_name_wins_and_a_placeholder_is_no_value(folder):
    rows = with_column(with_column(BARE_WIDE, "Hospital", "A", "B"), "Institution", "C", "N/A")
    assert [case.fields for case in folder.read(rows).cases] == [
        {"hospital": "A", "institution": "C"},
        {"hospital": "B"},
    ]
