"""A study's report: which sections it has, and in what order."""

from datetime import UTC, tzinfo

from adjudication.document.blocks import (
    Block,
    Blocks,
    Contents,
    Heading,
    Section,
    paragraph,
    warning,
)
from adjudication.document.numbers import moment
from adjudication.document.text import link
from adjudication.report.compute import Report
from adjudication.report.sections.agreement import agreement_of
from adjudication.report.sections.blinding import blinding_of
from adjudication.report.sections.cautions import cautions
from adjudication.report.sections.decision import decision_of
from adjudication.report.sections.disputes import disputes_of
from adjudication.report.sections.evaluations import evaluation_section
from adjudication.report.sections.findings import findings, indicators
from adjudication.report.sections.panel import panel_of
from adjudication.report.sections.plan import checklists_of, methods_of, plan_of
from adjudication.report.sections.record import flow_of, lineage_of, record_of
from adjudication.report.sections.results import results_by_system
from adjudication.report.sections.safety import safety_of, weighted_score
from adjudication.report.sections.set_apart import excluded_reviewers, unblinded_reviews
from annotate.wording import counted

# In the contents, by anchor, where that is not the title. The weighted score goes with safety.
_LISTED_AS = {"lineage": "Cases", "flow": "Flow", "checklists": "Checklists", "weighted": ""}


def whole_report(report: Report, zone: tzinfo = UTC) -> tuple[Block, ...]:
    """In UTC it reads the same wherever it is made again."""
    body = (*_results(report), *_conduct(report, zone))
    names = {b.anchor: _LISTED_AS.get(b.anchor, b.title) for b in body if isinstance(b, Section)}
    contents = Contents(tuple(link(f"#{anchor}", name) for anchor, name in names.items() if name))
    return (*_opening(report, zone), contents, *body)


def _section(anchor: str, title: str, blocks: Blocks) -> Section:
    return Section(anchor, title, tuple(blocks))


def _opening(report: Report, zone: tzinfo) -> Blocks:
    study, progress = report.study, report.progress
    size = (study.cases_imported, "question") if report.is_exam else (progress.cases, "case")
    yield Heading(1, study.title)
    yield paragraph(
        "Interim report" if study.state == "open" else "Report",
        f"of {moment(study.taken_at, zone)}: {counted(*size)}, "
        f"{counted(progress.reviewers, 'reviewer')}, "
        f"{counted(progress.first_reviews, 'first review')}.",
        progress.groups != progress.cases
        and not report.is_exam
        and f"Related cases form {counted(progress.groups, 'group')}, and the figures below count "
        "each group as one case.",
        tone="muted",
    )
    yield from cautions(report, zone)
    if not study.case_alone:
        yield _section("indicators", "What was measured", indicators(report))
    yield _section("findings", "Main findings", findings(report))


def _results(report: Report) -> Blocks:
    if report.decision:
        yield _section("decision", "Decision", decision_of(report))
    sections = [*map(evaluation_section, report.evaluations)]
    if report.is_exam or not report.study.case_alone:
        by_system = _section("results", "Results by system", results_by_system(report))
        sections.insert(len(sections) if report.is_exam else 0, by_system)
    yield from sections
    if report.asks_about_harm:
        yield _section("safety", "Safety", safety_of(report))
    if report.weighted:
        yield _section("weighted", "Weighted score", weighted_score(report.weighted, report.safety))
    yield _section("agreement", "Agreement", agreement_of(report))
    yield _section("disputes", "Disputes", disputes_of(report))


def _conduct(report: Report, zone: tzinfo) -> Blocks:
    if imported := report.progress.imported:
        yield warning(
            "The next section is about the study’s own panel only. What the raters of the "
            f"{counted(imported, 'imported review')} saw or knew is not recorded."
        )
    if not report.study.case_alone:
        yield _section("blinding", "Blinding", blinding_of(report))
    yield _section("panel", "Panel", panel_of(report))
    if exclusions := report.exclusions:
        yield _section("exclusions", "Excluded reviewers", excluded_reviewers(exclusions, report))
    if unblinded := report.unblinded:
        yield _section("unblinded", "Unblinded reviews", unblinded_reviews(unblinded, report))
    if report.lineage:
        yield _section("lineage", "Where the cases came from", lineage_of(report.lineage, report))
    yield _section("flow", "From import to analysis", flow_of(report))
    if report.plan:
        yield _section("plan", "Plan and cards", plan_of(report.plan, report, zone))
    yield _section("record", "Study record", record_of(report, zone))
    yield _section("methods", "Methods", methods_of(report))
    yield _section("checklists", "Reporting checklists", checklists_of(report))
