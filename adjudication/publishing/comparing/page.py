"""A comparison of two studies, in words."""

from adjudication.document.blocks import Blocks, Heading, paragraph
from adjudication.document.text import quote, say, strong
from adjudication.publishing.comparing.changes import Comparison
from adjudication.report.sections.evaluations import evaluation_section


def comparison_page(found: Comparison) -> Blocks:
    yield Heading(1, f"From {found.before} to {found.after}")
    if found.simulated:
        yield paragraph(
            strong("One of these studies is a simulation, or both are."),
            "A program made its reviews, so nothing here is evidence about any system.",
            tone="error",
        )
    studies = say("Before: {}. After: {}.", quote(found.earlier), quote(found.later))
    yield paragraph(studies, found.lead)
    yield from map(evaluation_section, found.sections)
