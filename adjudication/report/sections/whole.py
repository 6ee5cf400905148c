"""A study's report: its first page, what a paper needs, and the supplement."""

from collections.abc import Iterator
from datetime import UTC, tzinfo

from adjudication.document.blocks import Block, Blocks, Contents, Heading, Section, paragraph
from adjudication.document.numbers import moment
from adjudication.document.text import link, say, tally
from adjudication.report.compute import Report
from adjudication.report.sections.acceptance import round_of
from adjudication.report.sections.agreement import agreement_of
from adjudication.report.sections.blinding import blinding_of
from adjudication.report.sections.cautions import other_cautions
from adjudication.report.sections.decision import decision_of
from adjudication.report.sections.disputes import disputes_of
from adjudication.report.sections.evaluations import evaluation_section
from adjudication.report.sections.indicators import indicators
from adjudication.report.sections.panel import panel_of
from adjudication.report.sections.plan import checklists_of, methods_of, plan_of
from adjudication.report.sections.record import flow_of, lineage_of, record_of
from adjudication.report.sections.results import results_by_system
from adjudication.report.sections.safety import safety_of, weighted_score
from adjudication.report.sections.set_apart import excluded_reviewers, unblinded_reviews
from adjudication.report.sections.summary import summary_of
from annotate.wording import counted

_Part = tuple[str, str, Blocks]  # a section's anchor, title and blocks
# In the contents, by anchor, where that is not the title. The weighted score goes with safety.
_LISTED_AS = {"flow": "Flow", "weighted": ""}
_BY_THE_WAY = ("collection", "resources")  # evaluations that no conclusion rests on


def whole_report(report: Report, zone: tzinfo = UTC) -> tuple[Block, ...]:
    """In UTC it reads the same wherever it is made again."""
    first = Section("findings", "Summary", tuple(summary_of(report, zone)), ends_page=True)
    paper = [*_sections(_paper(report), is_open=True)]
    supplement = [*_sections(_supplement(report, zone), is_open=False)]
    names = {each.anchor: _LISTED_AS.get(each.anchor, each.title) for each in paper}
    names[supplement[0].anchor] = "Supplement"
    contents = Contents(tuple(link(f"#{anchor}", name) for anchor, name in names.items() if name))
    return (*_title(report, zone), first, contents, *paper, *supplement)


def _sections(parts: Iterator[_Part], *, is_open: bool) -> Iterator[Section]:
    for anchor, title, blocks in parts:
        if content := tuple(blocks):
            yield Section(anchor, title, content, is_open)


def _title(report: Report, zone: tzinfo) -> Blocks:
    study, progress = report.study, report.progress
    yield Heading(1, study.title)
    yield paragraph(
        "Interim report" if study.state == "open" else "Report",
        say(
            "of {}: {}{}.",
            moment(study.taken_at, zone),
            counted(study.cases_imported, "question")
            if report.is_exam
            else tally(progress.cases, "case"),
            progress.first_reviews > 0
            and f", {counted(progress.reviewers, 'reviewer')}, "
            + tally(progress.first_reviews, "first review"),
        ),
        progress.groups != progress.cases
        and not report.is_exam
        and say(
            "Related cases form {}, and the figures below count each group as one case.",
            tally(progress.groups, "group"),
        ),
        tone="muted",
    )


def _evaluations(report: Report, *, by_the_way: bool) -> Iterator[_Part]:
    for evaluation in report.evaluations:
        if (evaluation.name in _BY_THE_WAY) == by_the_way:
            blocks = evaluation_section(evaluation, in_brief=not by_the_way).blocks
            yield evaluation.name, evaluation.title, blocks


def _needed_reviews(report: Report) -> bool:
    return bool(report.progress.items) or not report.is_exam


def _flow(report: Report) -> _Part:
    return "flow", "From import to analysis", (*flow_of(report), *other_cautions(report))


def _paper(report: Report) -> Iterator[_Part]:
    if _needed_reviews(report):
        yield _flow(report)
    if report.decision:
        yield "decision", "Decision", decision_of(report)
    if found := report.acceptance and report.acceptance.changes.round:
        yield "round", "The round", round_of(report, found)
    if not (report.is_exam or report.study.case_alone):
        yield "results", "Results by system", results_by_system(report)
    yield from _evaluations(report, by_the_way=False)
    if report.asks_about_harm:
        yield "safety", "Safety", safety_of(report)
    if report.weighted:
        yield "weighted", "Weighted score", weighted_score(report.weighted, report.safety)
    yield "agreement", "Agreement", agreement_of(report)
    if _needed_reviews(report) and not report.study.case_alone:
        yield "blinding", "Blinding", blinding_of(report)
    yield "methods", "Methods", methods_of(report)


def _supplement(report: Report, zone: tzinfo) -> Iterator[_Part]:
    if not report.study.case_alone:
        yield "indicators", "What was measured", indicators(report)
    if report.is_exam and report.progress.first_reviews:
        yield "results", "Results by system", results_by_system(report)
    yield from _evaluations(report, by_the_way=True)
    yield "disputes", "Disputes", disputes_of(report)
    if not _needed_reviews(report):
        yield from (_flow(report), ("blinding", "Blinding", blinding_of(report)))
    yield "panel", "Panel", panel_of(report)
    if exclusions := report.exclusions:
        yield "exclusions", "Excluded reviewers", excluded_reviewers(exclusions, report)
    if unblinded := report.unblinded:
        yield "unblinded", "Unblinded reviews", unblinded_reviews(unblinded, report)
    if report.lineage:
        yield "lineage", "Where the cases came from", lineage_of(report.lineage, report)
    if report.plan:
        yield "plan", "Plan and cards", plan_of(report.plan, report, zone)
    yield "record", "Study record", record_of(report, zone)
    yield "checklists", "Reporting checklists", checklists_of(report)
