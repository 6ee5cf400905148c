"""What was planned and what changed, the cards and snapshots, the methods and the checklists."""

from datetime import tzinfo

from adjudication.document.blocks import (
    Blocks,
    Bullets,
    Fold,
    Heading,
    Paragraph,
    facts,
    folded,
    paragraph,
)
from adjudication.document.numbers import day, moment
from adjudication.document.tables import Cell, table, texts
from adjudication.document.text import (
    Text,
    lines,
    quote,
    strong,
    styled,
    words,
)
from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.compute import Report
from adjudication.report.plan.changes import CardEntry
from adjudication.report.plan.checklists import ChecklistEntry
from adjudication.report.plan.section import Plan, Planned
from adjudication.report.sections.phrases import BRACKETS, RANKS, amendments
from adjudication.report.sections.raters import ALPHA
from adjudication.report.wording import listed
from adjudication.snapshot.tables import SystemRow
from cases.protocol import SystemFacts

_NOT_STATED = styled("muted", "Not stated")


def plan_of(plan: Plan, report: Report, zone: tzinfo) -> Blocks:
    yield from _analyses(plan, report, zone)
    yield (
        Heading(3, "Amendments") if plan.amendments else paragraph("The protocol was not amended.")
    )
    for amendment in plan.amendments:
        yield paragraph(
            strong(f"Amendment {amendment.number},"),
            f"{moment(amendment.at, zone)}:",
            quote(amendment.reason),
        )
        changes = (styled("code", each.setting) + f": {each.how}" for each in amendment.changes)
        yield Bullets(tuple(changes), "settings")
    for card in plan.cards:
        if not card.is_blank:
            yield Heading(3, f"{card.title} card")
            yield facts((entry.title, _entry(entry)) for entry in card.entries)
    if described := [system for system in plan.systems if system.has_snapshot]:
        yield Heading(3, "The systems’ snapshots")
        for system in described:
            yield from (Heading(4, system.name), *system_snapshot(system))
    unstated = [f"the {card.title.lower()} card" for card in plan.cards if card.is_blank]
    if names := [system.name for system in plan.systems if not system.has_snapshot]:
        unstated.append(f"the snapshot{'s' * bool(names[1:])} of {listed(names)}")
    if unstated:
        yield paragraph(f"Not stated: {'; '.join(unstated)}.")
    if not (plan.systems or report.study.case_alone):
        yield paragraph(
            "The systems’ snapshots are part of the key, and are shown after unblinding."
        )


def system_snapshot(system: SystemRow | SystemFacts) -> Blocks:
    stated = {
        "Version": system.version,
        "Temperature": "" if system.temperature is None else f"{system.temperature:.10g}",
        "Tools": system.tools,
        "Date of its answers": system.date and day(system.date),
    } | ({} if system.prompt else {"Prompt": ""})
    yield facts((term, said or "Not stated") for term, said in stated.items())
    if system.prompt:
        yield Fold("Prompt", (Paragraph(lines(system.prompt), "prompt", "auto"),))


def _analyses(plan: Plan, report: Report, zone: tzinfo) -> Blocks:
    yield Heading(3, "Planned analyses")
    yield paragraph(
        f"As the protocol stood at the launch, on {day(report.study.launched_at, zone)}.",
        report.progress.imported
        and "Imported ratings were collected elsewhere, and may be older than this plan.",
    )
    yield table(
        "",
        texts("Topic", (row.topic for row in plan.planned)),
        texts("At the launch", (Cell(_typed(row.at_launch), typed=True) for row in plan.planned)),
        texts("Since then", map(_since, plan.planned)),
        caption="The plan, and what happened",
        style="plan",
    )
    yield Heading(3, "Exploratory analyses")
    yield paragraph(
        "Any analysis that is not planned above is exploratory: it can suggest a finding, and "
        "cannot confirm one.",
        report.study.state != "unblinded" and "Subgroups are analysed only after unblinding.",
    )
    if plan.exploratory:
        yield facts(
            (
                row.topic + f" (amendment {row.amendment})" * bool(row.amendment),
                Cell(lines(row.what), typed=True),
            )
            for row in plan.exploratory
        )


def _typed(text: str) -> Text:
    return lines(text) if text else _NOT_STATED


def _since(row: Planned) -> Text:
    if row.amended_by:
        return words(row.happened, strong(f"Changed by {amendments(row.amended_by)}."))
    return row.happened or styled("muted", "No change")


def _entry(entry: CardEntry) -> Cell:
    before = quote(entry.at_launch) if entry.at_launch else "not stated."
    change = words(f"Changed by {amendments(entry.amended_by)}. At the launch:", before)
    said = words(_typed(entry.text), bool(entry.amended_by) and styled("note", change))
    return Cell(said, typed=True)


def methods_of(report: Report) -> Blocks:
    yield paragraph(*report.methods.values())
    yield from folded("How to read the figures", _how_to_read(report))


def _how_to_read(report: Report) -> Blocks:
    yield paragraph(
        BRACKETS,
        "They describe new cases like these, rated by this same panel; another panel could differ "
        f"more. Most come from {report.replicates:,} resamples of whole cases, because ratings of "
        "one case are not independent. Apart from agreement, a share to which each case gives a "
        "single yes or no has an exact interval (Clopper-Pearson). A hollow point in a plot has "
        "no interval.",
    )
    yield paragraph(
        "Only the looks test a difference, and only on the question of the study’s aim."
        if report.decision
        else "Do not judge a difference by whether two intervals overlap: the comparisons test "
        "it directly. A difference is significant when its p, after Holm’s correction, is at most "
        "0.05. A winner is named only on a primary question that was always asked, and only if it "
        "is significantly better than every other system."
    )
    yield paragraph(
        "Every case weighs the same in a score. A blank response or “cannot judge” is missing, "
        "never zero.",
        RANKS,
        ALPHA,
        f"A figure from fewer than {FEW_CASES} cases is rough.",
    )


def checklists_of(report: Report) -> Blocks:
    yield paragraph(
        "The topics of three guidelines that concern a rating study, in our own words, with what "
        "the record says. This is no claim of compliance: check the manuscript against each "
        "guideline itself."
    )
    for checklist in report.checklists:
        topics = table(
            "",
            texts("Topic", (entry.topic for entry in checklist.entries)),
            texts("From the record", map(_recorded, checklist.entries)),
            caption=f"Topics of {checklist.guideline}",
        )
        yield Fold(checklist.guideline, (topics,))


def _recorded(entry: ChecklistEntry) -> Text:
    if not entry.recorded:
        return strong("Not stated")
    lacking = entry.not_stated and strong("Not stated:") + f" {entry.not_stated}."
    return words(entry.recorded, lacking)
