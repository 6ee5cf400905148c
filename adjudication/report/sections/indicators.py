"""Which kinds of thing the study measured, and which it did not."""

from adjudication.document.blocks import Blocks, note
from adjudication.document.tables import table, texts
from adjudication.document.text import BREAK, joined, link, small, styled, words
from adjudication.report.compute import Report
from adjudication.report.sections.phrases import capitalised, versions


def indicators(report: Report) -> Blocks:
    groups = report.indicators
    links = (
        [
            link(f"#{i.section}", i.label + (versions(i.question, report) if i.question else ""))
            for i in group.indicators
        ]
        for group in groups
    )
    yield table(
        "Groups of indicators",
        texts("Group", (words(capitalised(g.name), small(g.meaning)) for g in groups)),
        texts("Indicators", (joined(BREAK, e) or styled("absent", "not measured") for e in links)),
        style="stacks",
    )
    if report.study.systems_shown != "names":
        yield note(
            "Measures that rest on the cases’ variants, runs or prices, or on what is sealed with "
            "the answers, are added at unblinding."
        )
