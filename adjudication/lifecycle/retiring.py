from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from adjudication.kept_reports.builds import REPORT
from adjudication.models import CaseEntry, Decision
from annotate.audit.models import AuditEntry
from annotate.db.bulk import lots_to_delete
from annotate.errors import Refusal
from annotate.jobs.job import Job
from annotate.jobs.leases import giving_way
from cases import access
from cases.models import Answer, Member, Study
from cases.studies.changes import record
from cases.studies.discarding import discard
from reviews.models import Assignment, Guess, Item, Objection, Review
from reviews.staffing.collections import calls_of

_ROWS_AT_ONCE = 200
_DELETION = Job("deletion")


def archive_study(study: Study, actor: Member | None, *, archived: bool = True) -> None:
    """An archived study can be read, but not changed, and it leaves everyone's list."""
    with access.acting(actor, access.coordinates, study) as study:
        if study.state == Study.State.OPEN:
            raise Refusal("Reviewers are still at work in this study. Lock it first.")
        if archived != bool(study.archived_at):
            study.change(archived_at=timezone.now() if archived else None)
            record(study, actor, "study.archived" if archived else "study.restored")


def delete_study(study: Study, actor: Member | None, confirmation: str) -> None:
    """`confirmation` is its slug, typed out. It is out of reach at once; a task removes it."""
    with access.acting(actor, access.coordinates, study) as study:
        if not may_delete(study):
            raise Refusal("A study that was launched must be archived before it can be deleted.")
        if confirmation.strip() != study.slug:
            raise Refusal(f"To confirm, type {study.slug}.")
        discard(study, actor)
        REPORT.revoke(study.pk)


def may_delete(study: Study) -> bool:
    return study.state == Study.State.DRAFT or bool(study.archived_at)


def remove_deleted_studies() -> None:
    for study_id in list(Study.objects.exclude(deleted_at=None).values_list("pk", flat=True)):
        _DELETION.run(study_id, _remove)


def _remove(study_id: int) -> None:
    """Only the deletion's entry stays: it lets the others go."""
    for study in Study.objects.filter(pk=study_id):
        for rows in _from_the_leaves(study):
            for lot in lots_to_delete(rows, _ROWS_AT_ONCE):
                with giving_way():
                    lot.delete()


def _from_the_leaves(study: Study) -> list[QuerySet[Any]]:
    """The tables that grow with a study, each before those that it refers to."""
    return [
        calls_of(study),
        CaseEntry.objects.filter(book__study=study),
        Decision.objects.filter(assignment__reviewer__study=study),
        Objection.objects.filter(assignment__reviewer__study=study),
        Guess.objects.filter(reviewer__study=study),
        Review.objects.filter(assignment__reviewer__study=study),
        Assignment.objects.filter(reviewer__study=study),
        Item.objects.filter(plan__batch__study=study),
        Answer.objects.filter(case__study=study),
        study.cases.all(),
        AuditEntry.objects.filter(study_id=study.pk).exclude(action="study.deleted"),
        Study.objects.filter(pk=study.pk),
    ]
