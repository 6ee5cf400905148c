"""Other coefficients, and agreement reviewer by reviewer, for a study or a file of ratings."""

from collections.abc import Sequence

from adjudication.document.blocks import Blocks, note, paragraph
from adjudication.document.numbers import decimal, percent
from adjudication.document.tables import Cell, Table, numbers, table, texts
from adjudication.document.text import Text, small, strong, tally, words
from adjudication.report.agreement.file_agreement import FileQuestion
from adjudication.report.agreement.raters import (
    Confusion,
    RaterAgreement,
    RaterPair,
    other_coefficients,
)
from adjudication.report.questions import QuestionReport
from adjudication.report.sections.estimates import Write, estimate
from adjudication.stats.estimate import Estimate
from annotate.wording import counted

ALPHA = (
    "Krippendorff’s alpha is 1 when reviewers always agree and 0 when they agree no more than "
    "chance would have it. From 0.800 it is called reliable, and from 0.667 tentative."
)
SMALL = small("Small: under 30 cases")


def coefficient(figure: Estimate, write: Write = decimal) -> Text:
    """One whose interval may have been spared, to keep the report quick."""
    if figure.value is None or figure.ci or figure.ci_reason:
        return estimate(figure, write)
    return words(strong(write(figure.value)), small("(interval not computed)"))


def compared(number: int, unit: str, cases: int) -> Text:
    return words(tally(number, unit), small(tally(cases, "case")))


def among_raters(question: QuestionReport | FileQuestion, title: str) -> Blocks:
    found, among = question.agreement, question.among_raters
    if found.pairable_items and (found.ac1 or among.icc):
        rows = {row.name: row.estimate for row in other_coefficients(found, among) if row.estimate}
        yield table(
            f"Other coefficients: {title}",
            texts("Coefficient", rows),
            numbers("Value", map(coefficient, rows.values())),
            caption="Other coefficients, for comparison with other studies",
        )
        yield note(
            "Alpha’s labels do not apply to these. Cohen’s kappa needs two fixed reviewers, and "
            "the ICC a score from everyone for everything."
        )
    if found.pairable_items and among.confusion:
        yield from _confusion(title, among.confusion)
    if len(among.raters) > 2:
        yield from _each_rater(title, among)
        if among.pairs:
            yield _pairs(title, among.pairs, weighted=found.level != "nominal")


def _confusion(title: str, confusion: Confusion) -> Blocks:
    caption = f"Responses given together, in {counted(confusion.pairs, 'pair')} of ratings"
    if confusion.raters:
        caption += ": {} down, {} across".format(*confusion.raters)
    columns = zip(confusion.columns, *(cells for _, cells in confusion.rows), strict=True)
    yield table(
        f"Responses given together: {title}",
        texts("Response", (label for label, _ in confusion.rows)),
        *(
            texts(label, (Cell(tally(cell.pairs), cell.heat) if cell else "" for cell in cells))
            for label, *cells in columns
        ),
        caption=caption,
    )
    yield note(
        "Reviewers agreed where row and column name the same response. Darker cells hold more "
        "pairs.",
        not confusion.raters and "Each pair is counted once, whoever gave which response.",
    )


def _each_rater(title: str, among: RaterAgreement) -> Blocks:
    rows, ends = among.raters, among.alpha_range
    if ends:
        span = " to ".join(map(decimal, ends))
        yield paragraph(f"With each reviewer left out in turn, alpha runs from {span}.")
    without = ("" if row.alpha_without is None else decimal(row.alpha_without) for row in rows)
    yield table(
        f"Reviewer by reviewer: {title}",
        texts("Reviewer", (words(row.name, row.small and SMALL) for row in rows)),
        numbers("Same response as a co-reviewer", (coefficient(r.same, percent) for r in rows)),
        ends and numbers("Alpha without them", without),
        numbers("Compared", (compared(row.pairs, "pair", row.cases) for row in rows)),
        caption="Reviewer by reviewer",
    )
    yield note(
        "Reviewers may have seen different items, so a lower figure can mean harder items.",
        not ends
        and "Alpha without each reviewer is not given: it is undefined for someone, or there are "
        "too many ratings to work it out again for each.",
        among.too_many_for_pairs
        and "Kappas for each pair are given only for six reviewers or fewer.",
    )


def _pairs(title: str, pairs: Sequence[RaterPair], *, weighted: bool) -> Table:
    kappas = [pair.kappas for pair in pairs]
    quadratic = (coefficient(each.quadratic) if each.quadratic else "" for each in kappas)
    return table(
        f"Pairs of reviewers: {title}",
        texts("Pair", (words(" and ".join(pair.raters), pair.small and SMALL) for pair in pairs)),
        numbers("Cohen’s kappa", (coefficient(each.plain) for each in kappas)),
        weighted and numbers("With quadratic weights", quadratic),
        numbers("Same response", (coefficient(k.percent_agreement, percent) for k in kappas)),
        numbers("Compared", (compared(pair.items, "pair", pair.cases) for pair in pairs)),
        caption="Pairs of reviewers, on what both rated",
    )
