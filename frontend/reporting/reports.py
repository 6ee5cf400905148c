"""Building the report: in the request for a small study, else by a task."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.utils import timezone

import adjudication
from adjudication.casebook.keeping import build_book, current_book
from adjudication.document.storing import dumped
from adjudication.evidence_map.reading import findings_to_keep
from adjudication.exports.links import Links
from adjudication.exports.report_html import html_of
from adjudication.exports.report_json import json_of
from adjudication.kept_reports import builds
from adjudication.kept_reports.builds import REPORT, Stage, sized
from adjudication.kept_reports.reports import changes_so_far, is_current, keep, look_at_stored
from adjudication.models import Casebook, CountedCases, StoredFindings, StoredReport
from adjudication.report import Report, compute_report
from adjudication.report.sections.whole import whole_report
from adjudication.rounds.kept_verdicts import kept_verdicts, may_read_a_verdict
from adjudication.snapshot.build import is_large, take_snapshot
from adjudication.stats.economy import collector_paused
from annotate.jobs.leases import show_progress
from cases import access
from cases.models import Member, Study
from frontend.reporting.standalone import standalone


@dataclass(frozen=True)
class ShownReport:
    report: StoredReport | None  # None until one has been built in the study's present state
    out_of_date: bool = False
    stage: Stage | None = None  # of the build that is under way
    failed: bool = False


def look(study: Study, actor: Member | None, *, ask: bool = True) -> ShownReport:
    """The stored report. If the data have changed, and `ask` is set, a new one is asked for."""
    access.require(actor, access.reads_reports, study)
    study.refresh_from_db()
    current = is_current(study, edition())
    if not current and not is_large(study):
        build_and_keep(study)
        study.refresh_from_db()
        current = True
    elif not current and ask:
        ask_for_build(study)
    stage = None if current else builds.stage_of(study)
    failed = not current and REPORT.has_failed(study.pk)
    return ShownReport(look_at_stored(study, actor), not current, stage, failed)


def verdict_for(member: Member) -> str:
    """Blank until the report is built, which is asked for if an upgrade has outdated it."""
    verdict = kept_verdicts([member], edition()).get(member.study.slug, "")
    if not verdict and may_read_a_verdict(member) and not REPORT.has_failed(member.study_id):
        ask_for_build(member.study)
    return verdict


def ask_for_build(study: Study) -> None:
    builds.ask_for_build(study, "frontend.tasks.build_report")


def interim_look(study: Study, actor: Member, reason: str) -> ShownReport:
    """Shown once, and not kept."""
    return ShownReport(sized(study, _build_interim, actor.pk, reason))


def finish_build(study_id: int) -> None:
    if study_id in builds.builds_owed():
        REPORT.run(study_id, _build_owed, apart=True)


def build_and_keep(study: Study, reach: Callable[[Stage], None] = show_progress) -> None:
    if not is_current(study, edition()):
        keep(*_build(study, None, None, reach))


def kept_casebook(study: Study) -> Casebook | None:
    return current_book(study, edition())


def build_casebook(study: Study) -> Casebook | None:
    """None if the study changed meanwhile."""
    if study.state == Study.State.UNBLINDED and not kept_casebook(study):
        build_book(study, edition())
    return kept_casebook(study)


def _build_owed(study_id: int) -> None:
    build_and_keep(study := Study.objects.get(pk=study_id))
    build_casebook(study)


def _build_interim(member_id: int, reason: str) -> StoredReport:
    member = Member.objects.get(pk=member_id)
    return _build(member.study, member, reason, show_progress)[0]


@collector_paused()
def _build(
    study: Study, actor: Member | None, interim_reason: str | None, reach: Callable[[Stage], None]
) -> tuple[StoredReport, list[CountedCases], StoredFindings | None]:
    reach(Stage.READING)
    # Counted first: a change in between then makes the report look older than it is, not newer.
    changes = changes_so_far(study)
    snapshot = take_snapshot(study, actor, interim_reason)
    reach(Stage.COMPUTING)
    report = compute_report(snapshot)
    reach(Stage.WRITING)
    document = whole_report(report, timezone.get_default_timezone())
    # An interim look is not kept, so nothing could be linked to.
    links = None if interim_reason else Links(has_cases=snapshot.study.state == "unblinded")
    stored = StoredReport(
        study_id=study.pk,
        state=snapshot.study.state,
        changes=changes,
        edition=edition(),
        taken_at=snapshot.study.taken_at,
        document=dumped(document),
        html=html_of(document, links=links),
        json=json_of(report),
        has_marks=bool(snapshot.marks),
        has_hidden_text=snapshot.has_hidden_text,
    )
    counts = links.counts.items() if links else ()
    counted = [
        CountedCases(key=key, said=each.said, title=each.title, cases=each.number.packed)
        for key, each in counts
    ]
    return stored, counted, findings_to_keep(report)


def as_page(report: Report) -> str:
    return standalone(whole_report(report))


@cache
def edition() -> str:
    """An upgrade that could change a figure or a sentence makes every stored report out of date."""
    sources = Path(adjudication.__file__).parent.rglob("*.py")
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).hexdigest()
