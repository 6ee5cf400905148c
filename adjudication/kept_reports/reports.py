"""Keeping a report with the state of the data that it describes, and looking at it."""

from collections.abc import Sequence

from django.db.models import Q

from adjudication.models import CountedCases, StoredFindings, StoredReport
from annotate.audit.models import AuditEntry
from cases import key
from cases.models import Member, Study
from cases.studies.changes import changing, record

# Any other action counts as a change, so a new kind can only make a report be built too often.
_LOOKS = ("snapshot.taken", "report.shown", "export.made", "bundle.written", "case.hidden_shown")
_ASIDE = ("case.read", "link.issued", "link.used", "site.splits_permitted", "purpose.restated")
_REPORTED = ("key.emergency", "key.interim_look", "key.original_shown")
_CHANGES_NOTHING = Q(action__in=_LOOKS + _ASIDE) | (
    Q(action__startswith="key.") & ~Q(action__in=_REPORTED)
)


def changes_so_far(study: Study) -> int:
    """Every change is audited. A count, since ids need not be committed in their order."""
    return AuditEntry.objects.filter(study_id=study.pk).exclude(_CHANGES_NOTHING).count()


def has_changed_since(study: Study, trail_length: int) -> bool:
    later = AuditEntry.objects.filter(study_id=study.pk, number__gt=trail_length)
    return later.exclude(_CHANGES_NOTHING).exists()


def is_current(study: Study, edition: str) -> bool:
    return StoredReport.objects.filter(
        study=study, state=study.state, edition=edition, changes=changes_so_far(study)
    ).exists()


def keep(
    report: StoredReport,
    counts: Sequence[CountedCases] = (),
    findings: StoredFindings | None = None,
) -> None:
    """In place of the last, unless that is of later data."""
    with changing(report.study_id) as study:
        kept = StoredReport.objects.filter(study=study)
        if report.state == study.state and not kept.filter(changes__gt=report.changes).exists():
            kept.delete()
            report.save()
            for count in counts:
                count.report = report
            CountedCases.objects.bulk_create(counts)
            if findings:
                findings.report = report
                findings.save()


def look_at_stored(study: Study, actor: Member | None) -> StoredReport | None:
    """Only a report of the study's present state. It shows as much of the key as a new one."""
    report = StoredReport.objects.filter(study=study, state=study.state).first()
    if report and report.has_hidden_text and not study.exports_hidden:
        return None  # Not even as out of date: the key holder has withdrawn their leave.
    if report:
        disclosure = key.disclose_for_results(study, actor)
        record(study, actor, "report.shown", systems=disclosure.shown, changes=report.changes)
    return report
