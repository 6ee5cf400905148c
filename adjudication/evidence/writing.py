from importlib.metadata import version
from itertools import chain
from pathlib import Path

from django.db.models import Q, QuerySet

from adjudication.evidence.contents import Evidence, Render
from adjudication.evidence.package import write_package
from adjudication.exports.report_json import json_of
from adjudication.kept_reports.reports import changes_so_far
from adjudication.method import METHOD_VERSION
from adjudication.models import Decision
from adjudication.report import compute_report
from adjudication.snapshot.build import snapshot_with_links
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.economy import collector_paused
from annotate.audit.trail import head_of, plain_entries, trail_of
from annotate.errors import Refusal
from cases import access, key
from cases.importing.splits import HIDDEN
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.models import Review
from reviews.recording.ledger import lines_of, salt_for

LAST_ACTION = "bundle.written"


@collector_paused()
def write_bundle(study: Study, actor: Member | None, path: Path, render: Render) -> None:
    evidence = gather_evidence(study, actor)
    report = compute_report(evidence.snapshot)
    about = evidence.description() | {"program": evidence.trail[-1]["details"]["program"]}
    reports = {"report.json": json_of(report), "report.html": render(report)}
    write_package(path, about, chain(evidence.files(), evidence.derived_files(), reports.items()))


def gather_evidence(study: Study, actor: Member | None) -> Evidence:
    """As the database has it now. It is not checked, so that `verify` shows what was altered."""
    access.require(actor, access.reads_reports, study)
    study.refresh_from_db()
    if study.state != Study.State.UNBLINDED:
        raise Refusal("A bundle holds the key, so the study must be locked and unblinded first.")
    changes = changes_so_far(study)
    snapshot, links = snapshot_with_links(study, actor)
    openings = key.disclose_for_results(study, actor).openings()
    records = list(study.records.values_list("text", flat=True))
    reviews = Review.objects.filter(assignment__reviewer__study=study)
    lines = [line for _, line in lines_of(study, reviews)]
    made = Decision.objects.filter(assignment__reviewer__study=study).order_by("pk")
    shown = (f"assignment__{name}" for name in ("form", "item__case", "text_1"))
    decisions = [decision.line for decision in made.prefetch_related(*shown)]
    salts = _text_salts(snapshot, reviews, made)
    with changing(study.pk) as study:
        if study.state != Study.State.UNBLINDED or changes != changes_so_far(study):
            raise Refusal("The study changed while its bundle was being made. Try again.")
        program = f"annotate-blind {version('annotate-blind')}"
        record(study, actor, LAST_ACTION, method_version=METHOD_VERSION, program=program)
        length, _ = head_of(study.pk)
    trail = list(plain_entries(trail_of(study.pk).filter(number__lte=length)))
    return Evidence(snapshot, links, trail, records, [*openings.values()], lines, decisions, salts)


def _text_salts(
    snapshot: Snapshot, reviews: QuerySet[Review], decisions: QuerySet[Decision]
) -> dict[str, str]:
    texts = {row.declared_name for row in snapshot.questions if row.type == "text"}
    hidden = Q() if snapshot.has_hidden_text else Q(assignment__item__case__split=HIDDEN)
    written = {"review": reviews.filter(ratings__question__in=texts), "decision": decisions}
    return {
        f"{kind} {pk}": salt_for(secret, "text")
        for kind, rows in written.items()
        for pk, secret in rows.exclude(hidden).values_list("pk", "salt")
    }
