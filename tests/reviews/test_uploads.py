"""From uploaded bytes to sealed answers: all or nothing, once, and for key holders alone."""

import io
from contextvars import Context
from datetime import timedelta

import pytest
from django.utils import timezone
from PIL import Image

from adjudication.lifecycle.retiring import delete_study
from annotate.errors import NotFound, Refusal
from annotate.jobs.models import Lease
from cases import key
from cases.material.answer_file import Columns
from cases.membership.members import Role, add_member
from cases.models import Answer, Case, Intake, Upload, UploadPiece
from cases.storing import intakes
from cases.storing.new_study import digest_of
from cases.tables import limits
from reviews.protocol.document import load_protocol
from reviews.setup.additions import add_answers, clear_draft
from reviews.setup.drafting import new_study
from reviews.uploads.steps import (
    choose_columns,
    commit_upload,
    discard_upload,
    receive_files,
    upload_for,
)
from tests.cases.importing.files import FEVER, MILD, WIDE, YES, Folder, as_csv, with_column
from tests.cases.importing.test_several_tables import ASTER, BIRCH, QUESTIONS, RUNS, zipped
from tests.support.studies import SYSTEMS, answer_file, open_study, sweep

pytestmark = pytest.mark.django_db


@pytest.fixture
def study():
    return new_study(None, load_protocol("pairwise").protocol).study


def done(upload):
    sweep("reviews")
    upload.refresh_from_db()
    return upload


def previewed(study, files, **columns):
    given = [(n, [c if isinstance(c, bytes) else as_csv(c).encode()]) for n, c in files.items()]
    return done(receive_files(study, None, given, Columns(**columns)))


def imported(study, files, **columns):
    upload = done(commit_upload(previewed(study, files, **columns), None))
    assert (upload.state, upload.problems) == ("stored", [])
    study.refresh_from_db()
    return upload


def sealed(study):
    return key.sealed_texts(study, set(study.cases.values_list("label", flat=True)))


def test_an_upload_is_previewed_stored_once_and_then_forgotten(study):
    rows = [*WIDE, WIDE[1], [13, "Ring me on (415) 555-0134?", "Renal", f"Yes. {MILD}", ""]]
    upload = previewed(study, {"C:\\data\\wide.csv": rows})
    counts = [upload.preview[name] for name in ("cases", "answers", "missing", "duplicates")]
    assert (upload.state, upload.names, counts) == ("ready", ["wide.csv"], [3, 5, 1, 2])
    assert upload.preview["identifiers"]["count"] == 1
    assert not study.cases.exists()
    commit_upload(upload, None)
    done(commit_upload(upload, None))
    assert (upload.state, len(sealed(study)), sealed(study)["11", "Birch"]) == ("stored", 5, MILD)
    assert "samples" not in upload.preview
    assert not UploadPiece.objects.exists()
    assert imported(study, {"again.csv": rows}).preview["new_answers"] == 0
    assert Answer.objects.count() == 5


def test_a_draft_filled_in_steps_is_the_study_of_one_file(study, tmp_path):
    imported(study, {"questions.csv": QUESTIONS})
    imported(study, {"Aster.csv": ASTER}, answer="answer")
    imported(study, {"Birch.csv": BIRCH}, answer="response")
    whole = Folder(tmp_path).read(WIDE)
    assert sealed(study) == {(a.case, a.system): a.text for a in whole.answers}
    assert study.source_digest == digest_of(whole)
    sweep("cases")
    assert (Case.objects.count(), Intake.objects.count()) == (2, 0)
    assert Answer.objects.filter(state="ready").count() == 4


def test_a_later_run_joins_its_case_s_group_and_its_system(study):
    imported(study, {"first.csv": with_column(WIDE, "patient_id", "P1", "P2")})
    imported(study, {"second.csv": [RUNS, [11, FEVER, "ASTER", 2, "Rest."]]})
    assert study.cases.get(label="11 (run 2)").group == "P1"
    assert key.names_to_remove(study) == ("Aster", "Birch")


def test_unclear_columns_wait_for_a_choice(study):
    upload = previewed(study, {"a.csv": with_column(WIDE, "ward", "North", "South")})
    assert upload.state == "needs_choices"
    with pytest.raises(Refusal, match="have problems"):
        commit_upload(upload, None)
    assert done(choose_columns(upload, None, Columns(fields=("ward",)))).state == "ready"


def test_images_come_from_a_zip_and_a_damaged_one_shows_in_the_preview(study):
    Image.new("RGB", (3, 2)).save(picture := io.BytesIO(), "PNG")
    files = {"a.csv": with_column(WIDE, "image", "x.png", "")}
    upload = previewed(study, files | {"scans.zip": zipped({"scans/x.png": b"no picture"})})
    assert "x.png is damaged" in upload.problems[0]
    imported(study, files | {"scans.zip": zipped({"scans/x.png": picture.getvalue()})})
    assert study.cases.get(label="11").images.count() == 1


def test_only_a_key_holder_sees_or_does_anything(study):
    upload = previewed(study, {"a.csv": WIDE})
    blind = add_member(study, "Blind", Role.COORDINATOR)
    stranger = new_study(None, load_protocol("pairwise").protocol)
    for actor in (blind, stranger):
        for step, *arguments in (
            (receive_files, study, actor, [("a.csv", [b"a"])]),
            (upload_for, study, actor, upload.pk),
            (upload_for, stranger.study, actor, upload.pk),
            (choose_columns, upload, actor, Columns()),
            (commit_upload, upload, actor),
            (discard_upload, upload, actor),
            (clear_draft, study, actor),
        ):
            with pytest.raises(NotFound):
                step(*arguments)


def test_files_go_when_discarded_refused_forgotten_or_their_study_is_deleted(study, monkeypatch):
    discarded, forgotten, kept = (previewed(study, {"a.csv": WIDE}) for _ in range(3))
    discard_upload(discarded, None)
    Upload.objects.filter(pk=forgotten.pk).update(created_at=timezone.now() - timedelta(days=8))
    monkeypatch.setattr(limits, "FILE_MEGABYTES", 3)
    with pytest.raises(Refusal, match="over the limit of 3 MB"):
        receive_files(study, None, [("a.csv", [b"a" * 2**20] * 4)])
    sweep("reviews")
    assert {piece.upload for piece in UploadPiece.objects.all()} == {kept}
    add_answers(study, None, answer_file(2))
    delete_study(study, None, study.slug)
    sweep("adjudication")
    assert (UploadPiece.objects.count(), Case.objects.count()) == (0, 0)


def test_an_import_that_dies_shows_nothing_and_the_sweep_finishes_it(monkeypatch):
    study = open_study(answer_file(2))
    before = sealed(study)
    rows = [
        ["id", "question", SYSTEMS[0], "gpt-4"],
        ["CASE-CANARY-0", "", "", YES],
        ["new", FEVER, MILD, YES],
    ]
    upload = commit_upload(previewed(study, {"a.csv": rows}, systems=tuple(rows[0][2:])), None)

    def die(intake):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(intakes, "publish", die)
        with pytest.raises(KeyboardInterrupt):
            sweep("reviews")
    assert Answer.objects.count() == 7
    assert (sealed(study), key.names_to_remove(study)) == (before, SYSTEMS[:2])
    assert done(upload).state == "storing"  # It pauses before the next attempt.
    Lease.objects.update(until=timezone.now())
    assert done(upload).state == "stored"
    sweep("cases")
    assert (Answer.objects.count(), Case.objects.count()) == (7, 3)
    assert sealed(study) == before | {
        ("CASE-CANARY-0", "gpt-4"): YES,
        ("new", SYSTEMS[0]): MILD,
        ("new", "gpt-4"): YES,
    }


def test_of_two_imports_at_once_only_the_later_is_published(study, monkeypatch):
    rivals, fill = [answer_file(1, SYSTEMS)], intakes.fill

    def overtaken(*arguments):
        if rivals:
            Context().run(add_answers, study, None, rivals.pop())
        fill(*arguments)

    monkeypatch.setattr(intakes, "fill", overtaken)
    with pytest.raises(Refusal, match="changed during this import"):
        add_answers(study, None, answer_file(3))
    assert len(sealed(study)) == 3


def test_a_draft_can_begin_again_and_an_open_study_cannot(study):
    imported(study, {"wrong.csv": WIDE})
    sweep("cases")
    clear_draft(study, None)
    study.refresh_from_db()
    assert (study.cases.count(), key.names_to_remove(study), study.source_digest) == (0, (), "")
    imported(study, {"right.csv": [WIDE[0], [11, "Why?", "", MILD, YES]]})
    sweep("cases")
    assert (Answer.objects.count(), sealed(study)["11", "Aster"]) == (2, MILD)
    with pytest.raises(Refusal, match="still open"):
        clear_draft(open_study(answer_file(2)), None)
