"""The task behind a file of ratings. It runs in another process, unless the file is small."""

import logging
from typing import Any

from django.db import OperationalError
from django.db.models import QuerySet

from adjudication.external.uploads.steps import JOB, State, kept
from adjudication.models import RatingUpload
from annotate.jobs.leases import as_holder
from annotate.jobs.subprocesses import is_in_the_server
from reviews.uploads.files import LARGE_BYTES, on_disk, size_of

_LONG_TO_RESAMPLE = 10_000  # bytes
_BROKEN: dict[str, Any] = {
    "state": State.UNCLEAR,
    "preview": {"problems": ["Annotate failed on these files. Try saving them in another format."]},
}


def uploads_owed() -> QuerySet[RatingUpload]:
    return kept().filter(state__in=(State.READING, State.WORKING))


def work_on(upload_id: int) -> None:
    if (upload := uploads_owed().filter(pk=upload_id).first()) is None:
        return
    if JOB.has_failed(upload_id):
        uploads_owed().filter(pk=upload_id, turn=upload.turn).update(**_BROKEN)
        JOB.revoke(upload_id)
        return
    large = LARGE_BYTES if upload.state == State.READING else _LONG_TO_RESAMPLE
    JOB.run(upload_id, _work, apart=is_in_the_server() and size_of(upload) >= large)


def _work(upload_id: int) -> None:
    # The statistics would slow every start.
    from adjudication.external.uploads.outcomes import outcome_of

    if (upload := uploads_owed().filter(pk=upload_id).first()) is None:
        return
    try:
        with on_disk(upload) as paths:
            outcome = outcome_of(upload, paths)
    except OperationalError:  # The database is busy or away, so the sweep tries again.
        raise
    except Exception:
        logging.getLogger(__name__).exception("Upload of ratings %s failed", upload_id)
        outcome = _BROKEN
    with as_holder():
        uploads_owed().filter(pk=upload_id, turn=upload.turn).update(**outcome)
