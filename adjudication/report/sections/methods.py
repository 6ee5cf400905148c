"""The methods, how to read the figures, and the reporting checklists."""

from adjudication.document.blocks import Blocks, Fold, Heading, paragraph, table, texts
from adjudication.document.text import Text, strong, words
from adjudication.report.compute import Report
from adjudication.report.plan.checklists import ChecklistEntry
from adjudication.report.sections.phrases import BRACKETS


def methods_of(report: Report) -> Blocks:
    yield paragraph(*report.methods.values())
    yield Heading(3, "How to read the figures")
    yield paragraph(
        BRACKETS,
        "They describe new cases like these, rated by this same panel; another panel could differ "
        f"more. Most come from {report.replicates:,} resamples of whole cases, because ratings of "
        "one case are not independent. Apart from agreement, a share to which each case gives a "
        "single yes or no has an exact interval (Clopper-Pearson). A hollow point in a plot has "
        "no interval.",
    )
    yield paragraph(
        "Do not judge a difference by whether two intervals overlap: the comparisons test it "
        "directly. A difference is significant when its p, after Holm’s correction, is at most "
        "0.05. A winner is named only on a primary question that was always asked, and only if it "
        "is significantly better than every other system."
    )
    yield paragraph(
        "Every case weighs the same in a score. A blank response or “cannot judge” is missing, "
        "never zero."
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
