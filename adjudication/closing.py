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
    with changing(actor.study_id, Study.State.LOCKED) as study:
        if not signed_in_freshly:
            raise Refusal("Sign in again to unblind the study.")
        study.state, study.unblinded_at = Study.State.UNBLINDED, timezone.now()
        study.save(update_fields=["state", "unblinded_at"])
        record(study, actor, "study.unblinded")
