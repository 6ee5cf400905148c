"""Putting a study out of everyone's reach, for a task to remove."""

from django.utils import timezone

from annotate.jobs.nudging import nudge
from cases.models import Member, SignInLink, Study
from cases.studies.changes import record


def discard(study: Study, actor: Member | None) -> None:
    """The caller holds the study's lock."""
    study.archived_at = study.deleted_at = timezone.now()
    study.save(update_fields=["archived_at", "deleted_at"])
    study.members.update(removed_at=study.deleted_at, invitation_mail="")
    SignInLink.objects.filter(member__study=study).delete()
    study.blinding_runs.update(finished_at=study.deleted_at)
    account = actor.user_id if actor else None
    record(study, actor, "study.deleted", slug=study.slug, account=account)
    nudge("adjudication.tasks.sweep")
