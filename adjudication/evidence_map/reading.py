"""The studies that a reader may see, and the findings that are kept with their reports."""

from collections.abc import Sequence
from functools import cache

from pydantic import TypeAdapter

from adjudication.evidence_map.findings import Finding, findings_in
from adjudication.evidence_map.versions import MappedStudy, Result
from adjudication.exports.report_json import as_json
from adjudication.models import StoredFindings
from adjudication.report import Report
from annotate.accounts.models import User
from annotate.errors import or_not_found
from cases import access, key
from cases.models import Study
from reviews.models import Restatement
from reviews.setup.purposes import Placing, placing_in


def readable_studies(reader: User | None) -> list[Study]:
    """The unblinded ones, the newest first. None is the command line, which may read all."""
    studies = Study.objects.filter(state=Study.State.UNBLINDED, deleted_at=None)
    if reader:
        places = access.memberships(reader).select_related(None)
        studies = studies.filter(pk__in=[m.study_id for m in places if access.reads_reports(m)])
    return list(studies.order_by("-locked_at"))


def note_read(studies: Sequence[Study], reader: User | None) -> None:
    """Their findings name systems, so each trail has it as any other look at the key."""
    own = access.memberships(reader).select_related(None) if reader else ()
    places = {member.study_id: member for member in own}
    for study in studies:
        key.disclose_for_results(study, or_not_found(places.get(study.pk)) if reader else None)


def findings_to_keep(report: Report) -> StoredFindings | None:
    if report.study.state != "unblinded" or not report.study.locked_at:
        return None
    return StoredFindings(locked_at=report.study.locked_at, found=as_json(findings_in(report)))


def kept_results(studies: Sequence[Study], edition: str) -> tuple[list[Result], list[Study]]:
    """And the studies whose report has yet to be built, by this program and since their lock."""
    rows = StoredFindings.objects.filter(report__study__in=studies, report__edition=edition)
    kept = {
        (s, at): found for s, at, found in rows.values_list("report__study", "locked_at", "found")
    }
    later = Restatement.objects.filter(study__in=studies).in_bulk()
    results: list[Result] = []
    lacking = []
    for study in studies:
        assert study.launched_at
        assert study.locked_at
        if (found := kept.get((study.pk, study.locked_at))) is None:
            lacking.append(study)
            continue
        said = later.get(study.pk)
        placing = Placing(said.purpose, said.rung) if said else placing_in(study.protocol)
        about = study.slug, study.title, study.simulated, study.launched_at, study.locked_at
        mapped = MappedStudy(*about, *placing, restated=bool(said))
        results += (Result(mapped, each) for each in _adapter().validate_python(found))
    return results, lacking


@cache
def _adapter() -> TypeAdapter[list[Finding]]:
    return TypeAdapter(list[Finding])
