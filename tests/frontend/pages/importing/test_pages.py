import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from cases import key
from tests.cases.importing.files import LONG, WIDE, as_csv, as_workbook, with_column
from tests.frontend.pages.setup.drafts import Draft
from tests.support.studies import sweep

pytestmark = pytest.mark.django_db


def upload(draft, name, content):
    waiting = draft.post("import/", {"files": [SimpleUploadedFile(name, content)]})
    assert "Reading the file" in waiting.text
    sweep("reviews")
    return waiting.request["PATH_INFO"].removeprefix(draft.address)


def press(draft, page, action, **changes):
    shown = draft.resend(page, action=action, **changes)
    sweep("reviews")
    return shown if "There is a problem" in shown.text else draft.get(page)


def test_a_clean_workbook_takes_upload_and_import_and_a_second_time_adds_nothing():
    draft = Draft()
    assert "Choose at least one file" in draft.post("import/").text
    for outcome in ("Imported 2 cases and 4 answers.", "nothing was added"):
        shown = press(draft, upload(draft, "a.xlsx", as_workbook(Data=WIDE)), "import")
        assert outcome in shown.text
        assert shown.request["PATH_INFO"] == draft.address
    assert "have been removed" in draft.post("import/clear/").text
    assert not draft.study.cases.exists()


def test_sheet_and_columns_are_asked_for_where_unclear():
    draft = Draft()
    unknown = [["Fall", "Frage", "Fach", "Produkt", "Text"], *LONG[1:]]
    page = upload(draft, "a.xlsx", as_workbook(Pilot=unknown[:2], Main=unknown))
    assert "Choose one sheet" in draft.get(page).text
    assert (
        "no column is recognised as the question" in press(draft, page, "read", sheet="Main").text
    )
    uses = {f"use_{n}": use for n, use in enumerate(["case", "question", "shown", "system"])}
    assert "Only one of" in press(draft, page, "read", **uses, use_4="question").text
    assert ">Import</button>" in press(draft, page, "read", **uses, use_4="answer").text
    press(draft, page, "import")
    assert key.names_to_remove(draft.study) == ("Aster", "Birch")
    assert draft.study.cases.get(label="12").parts[0]["markdown"] == "Renal"


def test_a_column_that_the_form_shows_is_not_called_hidden():
    draft = Draft("guideline")
    rows = with_column(WIDE, "guideline_name", "Fever", "Pain")
    page = draft.get(upload(draft, "a.csv", as_csv(rows).encode())).text
    chosen = re.findall('<option value="fields" selected>([^<]+)', page)
    assert chosen == ["Subgroup, hidden from reviewers", "Subgroup, shown by the form"]


def test_columns_that_were_not_asked_about_are_recognised_again():
    draft = Draft()
    rows = [["case_id", "Frage", *WIDE[0][2:]], *WIDE[1:], [13, "Why?", "", WIDE[1][3], ""]]
    page = upload(draft, "a.csv", as_csv(rows).encode())
    assert "Case 13: none from Birch" in press(draft, page, "read", use_1="question").text
    press(draft, page, "import")
    assert key.names_to_remove(draft.study) == ("Aster", "Birch")


def test_unclear_columns_are_asked_about_before_they_are_left_out(shared):
    draft = Draft()
    page = upload(draft, "a.xlsx", (shared / "data/exams/mir-2026/MIR26.xlsx").read_bytes())
    asked = press(draft, page, "read", use_1="question").text
    assert "not clear whether answers are in &quot;answer_gpt5mini" in asked
    press(draft, page, "read", use_4="systems", use_8="systems", use_13="ignored", use_14="ignored")
    press(draft, page, "import")
    assert set(key.names_to_remove(draft.study)) == {"o3", "gpt52"}


def test_a_changed_column_is_previewed_before_it_is_imported():
    draft = Draft()
    remarks = ("<b>Both are fine</b>, but the first one is clearer.", "Neither says how long for.")
    page = upload(draft, "a.csv", as_csv(with_column(WIDE, "Cedar", *remarks)).encode())
    assert "&lt;b&gt;Both" in draft.get(page).text
    press(draft, page, "import", use_5="ignored")
    assert not draft.study.cases.exists()
    press(draft, page, "import")
    assert key.names_to_remove(draft.study) == ("Aster", "Birch")


def test_any_column_can_be_the_reference_answer():
    draft = Draft()
    rows = with_column(WIDE, "Cedar", "It is a fever, so advise rest and fluids.", WIDE[1][3])
    page = upload(draft, "a.csv", as_csv(rows).encode())
    press(draft, page, "read", use_5="reference")
    press(draft, page, "read", use_2="ignored")
    press(draft, page, "import")
    assert key.names_to_remove(draft.study) == ("Aster", "Birch")
    assert draft.study.cases.get(label="11").reference == rows[1][5]


def test_a_discarded_upload_is_gone():
    draft = Draft()
    page = upload(draft, "a.pdf", b"%PDF")
    assert "not one that Annotate reads" in draft.get(page).text
    press(draft, page, "discard")
    assert "no longer here" in draft.get(page).text


def test_the_right_guess_and_the_makers_outlast_corrections_of_the_columns():
    draft = Draft()
    page = upload(draft, "a.csv", as_csv(WIDE).encode())
    press(draft, page, "import", guess_option="An AI", affiliations="Acme; Zyntra", use_2="shown")
    assert ">Import</button>" not in press(draft, page, "read", use_1="ignored").text
    press(draft, page, "read", use_1="question")
    press(draft, page, "import")
    sealed = {(s.guess_option, s.affiliations) for s in key.sealed_systems(draft.study).values()}
    assert sealed == {("An AI", ("Acme", "Zyntra"))}


def test_a_column_of_remarks_is_asked_about_and_left_out_unless_chosen():
    draft = Draft()
    remarks = [
        "PI impression",
        "Aster is a good deal clearer than Birch here",
        "Birch has the dose wrong, I am afraid",
    ]
    rows = [[*row, remark] for row, remark in zip(WIDE, remarks, strict=True)]
    page = upload(draft, "a.csv", as_csv(rows).encode())
    asked = draft.get(page).text
    assert "names other columns or systems" in asked
    assert ">Import</button>" not in asked
    press(draft, page, "read")
    press(draft, page, "import")
    assert key.names_to_remove(draft.study) == ("Aster", "Birch")


def test_a_chart_stays_held_back_when_another_column_is_changed():
    draft = Draft()
    page = upload(draft, "cases.csv", b"opening,story,tests,site\nTired.,Since May.,Hb: 9,North")
    assert "Held back for the work-up" in draft.get(page).text
    press(draft, page, "read", use_3="ignored")
    assert "Imported 1 case" in press(draft, page, "import").text
    assert [(c.fields, c.chart.content["story"]) for c in draft.study.cases.all()] == [
        ({}, "Since May.")
    ]
