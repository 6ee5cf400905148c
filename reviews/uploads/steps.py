"""What a key holder does with an upload. Each step records what is owed, and a task does it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotate.errors import NotFound, Refusal, or_not_found
from annotate.jobs.nudging import nudge
from cases import access
from cases.material.answer_file import Columns
from cases.models import Member, Study, Upload
from cases.studies.changes import UNLOCKED, changing, record
from cases.tables.cells import unstorable
from reviews.batches.creation import refuse_if_aimed
from reviews.setup.additions import facts_of_new_systems
from reviews.uploads.files import keep_files
from reviews.uploads.work import UPLOAD

_RECOGNISE_ALL = Columns()
_State = Upload.State


def receive_files(
    study: Study,
    actor: Member | None,
    files: Iterable[tuple[str, Iterable[bytes]]],
    columns: Columns = _RECOGNISE_ALL,
) -> Upload:
    """Keep these files, each a name and its bytes, and have them read."""
    access.require(actor, access.holds_key, study)
    choices = _stored(columns)
    with changing(study.pk, *UNLOCKED) as study:
        refuse_if_aimed(study)
        upload = study.uploads.create(actor=actor)
    try:
        names = keep_files(upload, files)
        with changing(study.pk, *UNLOCKED) as study:
            _ask(upload, _State.READING, names=names, columns=choices, hidden=False)
            record(study, actor, "upload.received", upload=upload.pk, files=len(names))
    except Refusal:
        _hide(upload)
        raise
    return upload


def uploads_of(study: Study, actor: Member | None) -> QuerySet[Upload]:
    access.require(actor, access.holds_key, study)
    return study.uploads.filter(hidden=False).order_by("-pk")


def upload_for(study: Study, actor: Member | None, upload_id: int) -> Upload:
    return or_not_found(uploads_of(study, actor).filter(pk=upload_id).first())


def choose_columns(
    upload: Upload,
    actor: Member | None,
    columns: Columns,
    *,
    guess_option: str = "",
    affiliations: Sequence[str] = (),
) -> Upload:
    """Have the files read again, with these choices in place of the earlier ones."""
    with access.acting(actor, access.holds_key, upload.study, *UNLOCKED):
        _reload(upload)
        if upload.state in (_State.STORING, _State.STORED):
            raise Refusal("These files have been imported, so their columns cannot change.")
        systems = {"guess_option": guess_option, "affiliations": list(affiliations)}
        _ask(upload, _State.READING, columns=_stored(columns), preview={}, **systems)
    return upload


def commit_upload(
    upload: Upload,
    actor: Member | None,
    *,
    guess_option: str | None = None,
    affiliations: Sequence[str] = (),
) -> Upload:
    """Have what was previewed stored. Asking twice stores it once."""
    with access.acting(actor, access.holds_key, upload.study, *UNLOCKED) as study:
        _reload(upload)
        if upload.state in (_State.STORING, _State.STORED):
            return upload
        if upload.state == _State.READING:
            raise Refusal("The files are still being read.")
        if upload.state != _State.READY:
            raise Refusal("The files have problems. Mend them, or choose other columns.")
        if study.uploads.filter(state=_State.STORING).exists():
            raise Refusal("Another import is under way. Try again when it has finished.")
        guess_option = (guess_option or "").strip()
        facts_of_new_systems(study, upload.preview["new_systems"], guess_option, affiliations)
        systems = {"guess_option": guess_option, "affiliations": list(affiliations)}
        _ask(upload, _State.STORING, actor=actor, **systems)
        record(study, actor, "upload.committed", upload=upload.pk)
    return upload


def discard_upload(upload: Upload, actor: Member | None) -> None:
    """Its files and preview go. Whatever it has added to the study stays."""
    with access.acting(actor, access.holds_key, upload.study) as study:
        _reload(upload)
        if upload.state == _State.STORING:
            raise Refusal("These files are being imported, which cannot be stopped.")
        _hide(upload)
        record(study, actor, "upload.discarded", upload=upload.pk)


def _reload(upload: Upload) -> None:
    if not Upload.objects.filter(pk=upload.pk, hidden=False).exists():
        raise NotFound
    upload.refresh_from_db()


def _stored(columns: Columns) -> dict[str, Any]:
    choices = {name: value for name, value in asdict(columns).items() if value}
    for value in choices.values():
        for text in value if isinstance(value, tuple | list) else [value]:
            if character := unstorable(str(text)):
                raise Refusal(f"A choice of column contains {character}.")
    return choices


@transaction.atomic
def _ask(upload: Upload, state: Upload.State, **changes: Any) -> None:
    Upload.objects.filter(pk=upload.pk).update(state=state, problems=[], **changes)
    UPLOAD.revoke(upload.pk)
    upload.refresh_from_db()
    nudge("reviews.tasks.process_upload", upload.pk)


def _hide(upload: Upload) -> None:
    _ask(upload, _State.FAILED, hidden=True, preview={})
