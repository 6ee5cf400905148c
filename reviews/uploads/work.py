"""The task behind an upload: reading it for a preview, or storing it."""

import logging
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import OperationalError
from django.db.models import QuerySet

from annotate.errors import Refusal
from annotate.jobs.job import Job
from annotate.jobs.nudging import nudge
from annotate.jobs.subprocesses import is_in_the_server
from cases.importing.pipeline import Reading, reading_files
from cases.importing.preview import preview_of
from cases.key import names_to_remove
from cases.material.answer_file import AnswerFile, Columns
from cases.models import Study, Upload
from cases.storing.images import pixels_of
from cases.storing.new_study import digest_of
from cases.storing.novelty import known_cases, unknown_part
from cases.studies.changes import UNLOCKED, changing
from cases.tables import limits
from cases.tables.problems import each_problem, refuse_together
from reviews.batches.creation import refuse_while_planning
from reviews.protocol.case_needs import check_needs
from reviews.protocol.document import Protocol
from reviews.setup.additions import add_answers
from reviews.setup.case_alone import columns_for
from reviews.setup.rounds import refuse_a_second_version
from reviews.uploads.files import LARGE_BYTES, on_disk, size_of

# A file that ends the worker must not do so for ever.
UPLOAD = Job("upload", lasts=timedelta(minutes=2), pause=timedelta(minutes=2), most_attempts=3)
_COUNTS = ("cases", "answers", "systems", "missing", "duplicates")
_State = Upload.State
_Outcome = dict[str, Any]
_BROKEN: _Outcome = {
    "state": _State.FAILED,
    "problems": ["Annotate failed on these files. Try saving them in another format."],
}


def uploads_owed() -> QuerySet[Upload]:
    return Upload.objects.filter(
        state__in=(_State.READING, _State.STORING), hidden=False, study__deleted_at=None
    )


def work_on(upload_id: int) -> None:
    upload = uploads_owed().filter(pk=upload_id).first()
    if upload is None or _must_wait(upload):
        return
    with changing(upload.study_id):
        if UPLOAD.has_failed(upload_id):
            uploads_owed().filter(pk=upload_id).update(**_BROKEN)
            UPLOAD.revoke(upload_id)
            return
    apart = is_in_the_server() and size_of(upload) >= LARGE_BYTES
    UPLOAD.run(upload_id, _read_or_store, apart=apart)
    if apart:
        nudge("cases.tasks.sweep")  # No message from that process reaches the embedded worker.


def _read_or_store(upload_id: int) -> None:
    owed = uploads_owed().filter(pk=upload_id)
    if (upload := owed.first()) is None:
        return
    with changing(upload.study_id):  # Any choice that this does not read revokes the lease.
        upload = owed.first()
    if upload:
        outcome = _outcome(upload)
        with changing(upload.study_id):
            owed.update(**outcome)


def columns_of(upload: Upload) -> Columns:
    choices: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in upload.columns.items()}
    return columns_for(Protocol.stored(upload.study.protocol).form, Columns(**choices))


def _must_wait(upload: Upload) -> bool:
    # A locked study never finishes its plan, and storing then fails with the reason.
    if upload.state != _State.STORING or upload.study.state not in UNLOCKED:
        return False
    with suppress(Refusal):
        refuse_while_planning(upload.study)
        return False
    return True


def _outcome(upload: Upload) -> _Outcome:
    try:
        with (
            on_disk(upload) as paths,
            reading_files(
                paths, columns_of(upload), known_cases(upload.study), names_to_remove(upload.study)
            ) as reading,
        ):
            if upload.state == _State.READING:
                return _previewed(upload.study, reading)
            return _stored(upload, reading.result())
    except Refusal as refusal:
        return {"state": _State.FAILED, "problems": each_problem(refusal)}
    except OperationalError:  # The database is busy or away, so the sweep tries again.
        raise
    except Exception:
        logging.getLogger(__name__).exception("Upload %s failed", upload.pk)
        return _BROKEN


def _previewed(study: Study, reading: Reading) -> _Outcome:
    preview: dict[str, Any] = {"tables": reading.tables, "sheets": reading.sheets}
    try:
        file = reading.result()
        new = unknown_part(study, file)
        refuse_a_second_version(study, new.systems)
        _check_cases(study, new)
    except Refusal as refusal:
        problems = each_problem(refusal)
        return {"state": _State.NEEDS_CHOICES, "problems": problems, "preview": preview}
    known = set(names_to_remove(study))
    preview |= preview_of(file) | _news(new) | {"digest": digest_of(file)}
    preview["new_systems"] = [name for name in new.systems if name not in known]
    return {"state": _State.READY, "preview": preview}


def _check_cases(study: Study, new: AnswerFile) -> None:
    """What storing would refuse, so that the preview already says so."""
    refusals = []
    form = Protocol.stored(study.protocol).form
    try:
        check_needs(form, ((case.label, case.criteria, case.fields) for case in new.cases))
    except Refusal as refusal:
        refusals.append(refusal)
    room = limits.IMAGES_MEGABYTES * limits.MEGABYTE
    for case in new.cases:
        try:
            for pixels in pixels_of(case):
                room -= len(pixels.content)
        except Refusal as refusal:
            refusals.append(refusal)
        if room < 0:
            raise Refusal(
                f"With a copy for each case that shows them, the images are over the limit of "
                f"{limits.IMAGES_MEGABYTES:,} MB. Import fewer cases at a time."
            )
    refuse_together(refusals)


def _stored(upload: Upload, file: AnswerFile) -> _Outcome:
    # A file that refers to the study's cases reads differently once those have changed.
    if digest_of(file) != upload.preview.get("digest"):
        raise Refusal(
            "The study’s cases have changed since this preview, so nothing was imported. "
            "Preview the files again."
        )
    new = add_answers(
        upload.study,
        upload.actor,
        file,
        guess_option=upload.guess_option or None,
        affiliations=upload.affiliations,
    )
    # The samples go: they put a system's name beside its text, which is now sealed.
    counts = {name: upload.preview[name] for name in _COUNTS}
    return {"state": _State.STORED, "preview": counts | _news(new)}


def _news(new: AnswerFile) -> dict[str, int]:
    return {
        "new_cases": len(new.cases),
        "new_answers": len(new.answers),
        "completed_cases": len(new.additions),
    }
