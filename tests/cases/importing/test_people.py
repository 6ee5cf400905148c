"""Lists of people, pasted or in a file."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotate.errors import Refusal
from cases.importing.people import read_people
from cases.importing.people.rows import PersonRow
from tests.cases.importing.files import as_csv, as_json_lines, as_workbook

ANA, BO = ("Ana Ruiz", "ana@x.org"), ("Bo", "bo@x.org")
HEADER = "Full name|E-mail|Profession|Speciality|Language(s)|Conflicts of interest|Country"
SHEET = [
    [*HEADER.split("|"), "Years in practice", "Capacity", "Adjudicator?", "Phone"],
    [
        "Ana Núñez",
        "Ana@X.org",
        "Nurse",
        "Ear, nose; Renal",
        "es, en",
        "UC, Davis",
        "ES",
        12,
        0,
        "Sí",
        1,
    ],
    ["", "bo@x.org", "N/A", "", "", "None", "", "", "", "", ""],
    ["Cy", "", "", "", "", "Aster; Birch", "", 0, 40, False, ""],
]
PEOPLE = [
    PersonRow(
        "Ana Núñez",
        "ana@x.org",
        "Nurse",
        ("Ear, nose", "Renal"),
        ("es", "en"),
        ("UC, Davis",),
        "ES",
        12,
        0,
        True,
    ),
    PersonRow("bo@x.org", "bo@x.org", "", (), (), (), "", None, None, None),
    PersonRow("Cy", "", "", (), (), ("Aster", "Birch"), "", 0, 40, False),
]


def saved(folder, content, suffix=".csv"):
    path = folder / f"panel{suffix}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        (".csv", as_csv(SHEET)),
        (".csv", as_csv([["Reviewers"], [], *SHEET], delimiter=";").encode("cp1252")),
        (".xlsx", as_workbook(Notes=[["Ask in May", "or June"]], Panel=[["Our panel"], *SHEET])),
        (".jsonl", as_json_lines(SHEET)),
    ],
    ids=["csv", "titled", "xlsx", "jsonl"],
)
def test_files(tmp_path, suffix, content):
    assert read_people(saved(tmp_path, content, suffix)) == PEOPLE


@pytest.mark.parametrize("separator", "\t,;")
def test_cells_pasted_with_their_header(separator):
    assert read_people(as_csv(SHEET, delimiter=separator).rstrip("\n" + separator)) == PEOPLE


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Ana Ruiz <ana@x.org>\r\n\r\n Bo, BO@x.org \r\n", [ANA, BO]),
        ("Ana Ruiz <ana@x.org>; Bo <bo@x.org>;", [ANA, BO]),
        ("'Ana Ruiz' <ana@x.org>, \"Bo\" <mailto:bo@x.org>", [ANA, BO]),
        ("Ana Ruiz ana@x.org\nBo (bo@x.org)", [ANA, BO]),
        ("ana@x.org, Ana Ruiz\nBo; bo@x.org", [ANA, BO]),
        ("\ufeffAna\xa0Ruiz - ana@x.org\nBo: bo@x.org", [ANA, BO]),
        ("Ana Ruiz\tana@x.org\t\nbo@x.org\tBo", [ANA, BO]),
        ("Reviewers:\nAna Ruiz <ana@x.org>", [ANA]),
        ("First name\tSurname\tEmail\nAna\tRuiz\tana@x.org", [ANA]),
        ("Nombre,Apellidos,Correo\nAna,Ruiz,ana@x.org", [ANA]),
        ("Email\tCountry\nAna Ruiz <ana@x.org>\tES", [ANA]),
        ("Ruiz, Ana <ana@x.org>; Bo", [("Ruiz, Ana", "ana@x.org"), ("Bo", "")]),
        ('"Ruiz; Ana" <ana@x.org>', [("Ruiz; Ana", "ana@x.org")]),
        ("Ruiz, Ana\nO'Neil, M.D.; 李明", [("Ruiz, Ana", ""), ("O'Neil, M.D.", ""), ("李明", "")]),
        ("a@x.org, o'b@x.org c@x.org", [(a, a) for a in ("a@x.org", "o'b@x.org", "c@x.org")]),
        ("ana@x.org <ana@x.org>", [("ana@x.org", "ana@x.org")]),
        ("Bo <bo@x.org>\nBo <bo@y.org>", [BO, ("Bo", "bo@y.org")]),
    ],
)
def test_pasted_lists(text, people):
    assert [(person.name, person.email) for person in read_people(text)] == people


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "has nobody on it"),
        ("Bo\nAna <ana@x>", 'line 2: "<ana@x>" is not an email address'),
        ("Ana <ana.x.org>", "is not an email address"),
        ("Ana, ana@@x.org", "is not an email address"),
        ("Ana, ana..r@x.org", "is not an email address"),
        ("Ana, ana ruiz@x.org", "Remove the space"),
        ("Ana, ana.x.org", "without its @"),
        ("Ana, ana@x.org, Renal", '"Renal" follows the address'),
        ("Ana\tana@x.org\tAster", "with a header row"),
        ("a@x.org\nAna <A@x.org>", 'line 2: "a@x.org" is also on line 1'),
        ("Ana\nana <a@x.org>", '"ana" is also on line 1'),
        ("Ana <a@x.org>\nAna", '"Ana" is also on line 1'),
        ('name\temail\n"Ana\nBo"\ta@x.org', "line 2: the name has a line break"),
        ("A\x1bna", "control character"),
        ("A\0na", "NUL"),
        ("A" * 201, "201 characters; the limit is 200"),
        ("name,country\n,ES", "no name and no email"),
        ("name,email\nAna,a@x.org b@x.org", "is not an email address"),
        ("name,capacity\nAna,1.000", "whole number"),
        ("name,capacity\nAna,4\nTotal,4", "a sum, not a person"),
        ("name,capacity\nAna,-1", "whole number"),
        ("name,years\nAna,1998", "from 0 to 80"),
        ("name,adjudicates\nAna,maybe", '"yes" or "no"'),
        ("email,mail\na@x.org,b@x.org", "Rename all but one"),
    ],
)
def test_bad_lists_name_the_cause(text, message):
    with pytest.raises(Refusal) as refused:
        read_people(text)
    assert message in str(refused.value)


def test_the_most_people():
    lines = [f"p{n}@x.org" for n in range(2001)]
    assert len(read_people("\n".join(lines[1:]))) == 2000
    with pytest.raises(Refusal, match="2,001 people; the limit is 2,000"):
        read_people("\n".join(lines))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Ana,a@x.org\nBo,b@x.org", "add a header row"),
        ("name,email\n", "no rows of people"),
        ("name,email\nAna,a@x.org\nBo,bo\n", 'panel.csv, row 3: "bo" is not an email address'),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(Refusal, match=message):
        read_people(saved(tmp_path, content))


@given(st.lists(st.sampled_from([*"<>\"'(),;@\t\n\r\0 \\", "name", "email", "a@x.org", "Bo"])))
def test_any_text_gives_named_people_or_a_refusal(parts):
    with contextlib.suppress(Refusal):
        assert all(person.name for person in read_people("".join(parts)))
