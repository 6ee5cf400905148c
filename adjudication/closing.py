"""The two steps that end a study. Neither can be undone."""

from django.utils import timezone

from adjudication.progress import progress_of
from annotate.errors import Refusal
from cases import access
from cases.changes import changing, record, stated
from cases.models import Member, Study


def lock_study(study: Study, actor: Member | None, reason: str = "") -> None:
    """Stop all reviewing. With work unfinished, it takes a reason, which the report prints."""
    access.require(actor, access.coordinates, study)
    with changing(study.pk, Study.State.OPEN) as study:
        if progress_of(study).unfinished:
            study.early_lock_reason = stated(reason, "locking the study with work unfinished")
        study.state, study.locked_at = Study.State.LOCKED, timezone.now()
        study.save(update_fields=["state", "locked_at", "early_lock_reason"])
        record(study, actor, "study.locked", reason=study.early_lock_reason)


def unblind_study(actor: Member, *, signed_in_freshly: bool) -> None:
    access.require(actor, access.holds_key, actor.study)
    _unblind(actor.study, actor, signed_in_freshly)


def unblind_by_command(study: Study) -> None:
    """Whoever runs a command can read the database, so a sign-in would prove nothing."""
    _unblind(study, None, True)


def _unblind(study: Study, actor: Member | None, signed_in_freshly: bool) -> None:
    with changing(study.pk, Study.State.LOCKED) as study:
        if not signed_in_freshly:
            raise Refusal("Sign in again to unblind the study.")
        study.state, study.unblinded_at = Study.State.UNBLINDED, timezone.now()
        study.save(update_fields=["state", "unblinded_at"])
        record(study, actor, "study.unblinded")
