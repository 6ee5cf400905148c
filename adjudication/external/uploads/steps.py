"""What a user does with their files. Each step records what is owed, and a task does it."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from adjudication.external.uploads.choices import Choices
from adjudication.models import RatingUpload, RatingUploadPiece
from annotate.accounts.models import User
from annotate.errors import Refusal
from annotate.jobs.job import Job
from annotate.jobs.leases import giving_way
from annotate.jobs.nudging import nudge
from cases import access
from cases.models import Member
from reviews.uploads.files import keep_files

KEPT_HOURS = 24
# A file that ends the worker must not do so for ever.
JOB = Job("ratings", lasts=timedelta(minutes=2), pause=timedelta(minutes=2), most_attempts=3)
Purpose = RatingUpload.Purpose
State = RatingUpload.State


def kept() -> QuerySet[RatingUpload]:
    return RatingUpload.objects.filter(kept_until__gt=timezone.now())


def upload_of(owner: User, purpose: Purpose, member: Member | None = None) -> RatingUpload | None:
    return _own(owner, purpose, member).exclude(state=State.ARRIVING).last()


def receive(
    owner: User,
    purpose: Purpose,
    files: Iterable[tuple[str, Iterable[bytes]]],
    member: Member | None = None,
) -> None:
    """They replace the earlier files. `member` is the key holder who would import them."""
    _own(owner, purpose, member).update(kept_until=timezone.now())
    until = timezone.now() + timedelta(hours=KEPT_HOURS)
    upload = RatingUpload.objects.create(
        owner=owner, purpose=purpose, member=member, kept_until=until
    )
    try:
        _ask(upload, State.READING, names=keep_files(upload, files))
    except Refusal:
        discard(upload)
        raise


def choose(upload: RatingUpload, choices: Choices) -> None:
    """Have the files read again."""
    _refuse_if_importing(upload)
    _ask(upload, State.READING, choices=choices.stored(), result={})


def go_on(upload: RatingUpload) -> None:
    """Have the figures computed, or the ratings imported, as they were last shown to be read."""
    if upload.state != State.READY:
        raise Refusal("First settle how the files are read.")
    _ask(upload, State.WORKING)


def discard(upload: RatingUpload) -> None:
    if upload.state != State.DONE:
        _refuse_if_importing(upload)
    RatingUpload.objects.filter(pk=upload.pk).update(kept_until=timezone.now())
    nudge("adjudication.tasks.process_ratings", upload.pk)


def remove_old_uploads() -> None:
    for upload in RatingUpload.objects.filter(kept_until__lte=timezone.now()).only("pk"):
        JOB.revoke(upload.pk)
        for pk in list(upload.pieces.values_list("pk", flat=True)):
            with giving_way():
                RatingUploadPiece.objects.filter(pk=pk).delete()
        RatingUpload.objects.filter(pk=upload.pk).delete()


def _own(owner: User, purpose: Purpose, member: Member | None) -> QuerySet[RatingUpload]:
    if member:
        access.require(member, access.holds_key, member.study)
    return kept().filter(owner=owner, purpose=purpose, member=member).order_by("pk")


def _refuse_if_importing(upload: RatingUpload) -> None:
    if upload.member_id and upload.state in (State.WORKING, State.DONE):
        raise Refusal("These ratings are being imported, which cannot be stopped.")


@transaction.atomic
def _ask(upload: RatingUpload, state: State, **changes: Any) -> None:
    """Of two steps from one turn, only the first is taken."""
    unchanged = RatingUpload.objects.filter(pk=upload.pk, turn=upload.turn)
    if unchanged.update(state=state, turn=F("turn") + 1, **changes):
        JOB.revoke(upload.pk)
        nudge("adjudication.tasks.process_ratings", upload.pk)
