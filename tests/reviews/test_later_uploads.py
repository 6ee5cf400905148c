"""Uploads that meet a study's earlier cases, its checklist, its launch and its lock."""

import io

import pytest
from PIL import Image

from adjudication.lifecycle.closing import lock_study
from annotate.errors import Refusal
from cases.importing.people.rows import PersonRow
from cases.models import Study, Upload
from reviews.panel.invitations import invite
from reviews.setup.additions import clear_draft
from reviews.setup.checklist import checklist_of
from reviews.setup.launch import launch
from reviews.uploads.steps import choose_columns, commit_upload
from reviews.uploads.work import columns_of
from tests.cases.importing.files import ASK, FEVER, MILD, WIDE, YES, with_column
from tests.reviews.test_uploads import done, imported, previewed, sealed, study
from tests.support.studies import coordinator, sweep

__all__ = ["study"]
pytestmark = pytest.mark.django_db


def png(colour):
    Image.new("RGB", (4, 4), colour).save(picture := io.BytesIO(), "PNG")
    return picture.getvalue()


def answer_by(system, **cells):
    row = {"case_id": 11, "question": FEVER, "system": system, "answer": YES} | cells
    pictures = {"red.png": png("red"), "same.png": png("red"), "blue.png": png("blue")}
    return {"a.csv": [list(row), list(row.values())], **pictures}


@pytest.mark.parametrize("run", [1, 2])
@pytest.mark.parametrize(
    ("first", "later", "cause"),
    [
        ({"image": "red.png"}, {"image": "blue.png"}, "other images"),
        ({}, {"image": "blue.png"}, "no images"),
        ({"patient_id": "P1"}, {"patient_id": "P2"}, 'a group other than "P2"'),
        ({}, {"patient_id": "P2"}, 'a group other than "P2"'),
        ({"reference": "Yes"}, {"reference": "No"}, '"Yes" as its "reference", not "No"'),
        ({"specialty": "Renal"}, {"specialty": "Skin"}, '"Renal" as its "specialty"'),
        ({}, {"question": "Why?"}, "a different question in the study"),
    ],
)
def test_what_differs_from_the_study_s_case_is_refused(study, first, later, cause, run):
    imported(study, answer_by("Aster", **first))
    (problem,) = previewed(study, answer_by("Birch", run=run, **later)).problems
    assert cause in problem
    assert "Remove the cases and answers" in problem


def test_the_same_in_another_spelling_is_no_difference(study):
    imported(study, answer_by("Aster", image="red.png", patient_id="P1", specialty="Renal"))
    imported(study, answer_by("Birch", image="same.png", patient_id="p1", specialty="renal"))
    imported(study, answer_by("Birch", case_id=12, patient_id="p1"))
    assert list(study.cases.values_list("group", flat=True)) == ["P1", "P1"]


def test_a_sealed_answer_s_author_cannot_change(study):
    for _ in range(2):
        imported(study, answer_by("Aster", answer_author="Ana"))
    assert "another author" in previewed(study, answer_by("Aster", answer_author="Bo")).problems[0]


def test_a_draft_s_case_and_its_runs_gain_fields_and_authors(study):
    imported(study, answer_by("Aster", run=2, case_author="Ana", patient_id="P1"))
    imported(study, answer_by("Aster"))
    more = answer_by("Aster", case_author="Bo", required_specialty="Renal", reference="Yes")
    assert imported(study, more).preview["completed_cases"] == 1
    stored = study.cases.values_list(
        "group", "authors", "specialty", "specialty_required", "reference"
    )
    assert list(stored) == [("P1", ["Ana", "Bo"], "Renal", True, "Yes")] * 2
    assert imported(study, more).preview["completed_cases"] == 0


def test_an_open_study_s_case_gains_authors_but_no_fields(study):
    imported(study, answer_by("Aster"))
    Study.objects.update(state=Study.State.OPEN)
    (problem,) = previewed(study, answer_by("Birch", specialty="Renal")).problems
    assert 'no "specialty", which cannot be added after the launch' in problem
    imported(study, answer_by("Birch", case_author="Bo"))
    assert study.cases.get().authors == ["Bo"]


def test_a_case_with_no_patient_has_a_group_of_its_own_that_fits(study):
    long = "x" * 199
    rows = [WIDE[0], *([label, FEVER, "", YES, MILD] for label in (f"{long}a", f"{long}b", "c"))]
    imported(study, {"a.csv": with_column(rows, "patient_id", "", "", 11)})
    imported(study, answer_by("Aster"))
    groups = set(study.cases.values_list("group", flat=True))
    assert len(groups) == 4
    assert max(map(len, groups)) <= 200


def test_a_preview_of_other_questions_is_not_stored(study):
    imported(study, {"questions.csv": [["id", "question"], [1, "Fever?"]]})
    upload = previewed(study, {"a.csv": [["id", "system", "answer"], [1, "Aster", YES]]})
    clear_draft(study, None)
    imported(study, {"questions.csv": [["id", "question"], [1, "Stroke?"]]})
    assert "changed since this preview" in done(commit_upload(upload, None)).problems[0]
    assert sealed(study) == {}
    done(choose_columns(upload, None, columns_of(upload)))
    assert upload.preview["samples"][0]["question"] == "Stroke?"
    assert done(commit_upload(upload, None)).state == "stored"


def ready_with_another_upload(study):
    imported(study, {"a.csv": WIDE})
    sweep("cases")
    invite(study, None, [PersonRow(name) for name in ("Ana", "Bo", "Cy")])
    return previewed(study, answer_by("Cedar"))


def test_the_launch_waits_for_an_import(study):
    upload = commit_upload(ready_with_another_upload(study), None)
    assert checklist_of(study)[0].state == "working"
    with pytest.raises(Refusal, match="being imported"):
        launch(study, actor=coordinator(study))
    done(upload)
    assert launch(study).state == "open"


def test_an_import_that_waits_for_a_plan_ends_with_the_lock(study):
    upload = ready_with_another_upload(study)
    launch(study, actor=coordinator(study))
    commit_upload(upload, None)
    lock_study(study, None, "Stopped early")
    assert done(upload).state == Upload.State.FAILED
    assert "locked" in upload.problems[0]


def test_the_checklist_repeats_the_preview_s_warnings_without_text(study):
    rows = [*WIDE, [13, "Ring (415) 555-0134, or write to jo@example.org?", "", ASK, ""]]
    for _ in range(2):
        imported(study, {"a.csv": rows})
    step = checklist_of(study)[0]
    assert (step.state, step.says) == (
        "advised",
        "3 cases, with 5 answers from 2 systems. Too few answers in 1 case, which will not be "
        "reviewed. Some imported text looks like a patient identifier (mail address in 1 place, "
        "phone number in 1 place). The import removed none.",
    )
    clear_draft(study, None)
    imported(study, {"a.csv": WIDE})
    assert checklist_of(study)[0].state == "done"
