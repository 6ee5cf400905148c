"""Where the cases came from, and what became of them."""

from adjudication.document.blocks import Blocks, Cell, Flow, note, numbers, paragraph, table, texts
from adjudication.document.numbers import count
from adjudication.document.text import strong
from adjudication.report.compute import Report
from adjudication.report.conduct.lineage import Lineage
from adjudication.report.sections.phrases import capitalised
from annotate.wording import counted


def lineage_of(lineage: Lineage, report: Report) -> Blocks:
    if lineage.hidden:
        sent = report.study.hidden_cases_sent
        yield paragraph(
            f"The figures include the hidden split, of {counted(lineage.hidden, 'case')}.",
            strong("The key holder has let its text into this report and the exports.")
            if lineage.hidden_text_included
            else "Its text is withheld from this report.",
            sent
            and strong(f"Models were asked about {counted(sent, 'hidden case')},")
            + " and their providers may have kept the text.",
        )
    for name, rows in lineage.counts.items():
        yield table(
            f"Cases by {name}",
            texts(capitalised(name), (row.value for row in rows)),
            numbers("Imported", (count(row.imported) for row in rows)),
            numbers("Put to reviewers", (count(row.reviewed) for row in rows)),
            caption=f"Cases by {name}",
        )
    yield note("Each variant, masking level and run counts as a case here.")


def flow_of(report: Report) -> Blocks:
    what = "Cases" if report.study.case_alone else "Answers"
    of_harm = ", and for severe harm if that was flagged" * report.asks_about_harm
    yield Flow(
        tuple(
            (f"{stage.label}: {stage.count:,}", tuple(f"{why}: {n:,}" for why, n in stage.left))
            for stage in report.flow
        ),
        f"The flow of {what.lower()} and items. An unanswerable item still counts for "
        f"agreement{of_harm}.",
    )
    rows = []
    for stage in report.flow:
        rows.append((Cell(stage.label), stage.count))
        rows += [(Cell(f"Less: {why.lower()}", minor=True), number) for why, number in stage.left]
    yield table(
        "",
        texts("Stage", (label for label, _ in rows)),
        numbers("Number", (count(number) for _, number in rows)),
        caption=f"{what} and items at each stage",
    )
