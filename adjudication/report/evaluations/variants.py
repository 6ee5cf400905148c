"""Each variant of a case beside its parent. A masking level is one kind of variant."""

from collections.abc import Callable, Iterator

import numpy as np

from adjudication.document.counts import traced
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import ByAnswer, Rated
from adjudication.report.results.scores import number_for
from adjudication.stats.differences import Difference, paired_change
from annotate.grouping import grouped
from cases.importing.variants import Lineage, lineage_of

_MOST_VARIANTS = 30


def describe(rated: Rated) -> Evaluation | None:
    lineages = set(map(lineage_of, set(rated.case_of.values())))
    names = sorted({name_of(each) for each in lineages if each.parent})[:_MOST_VARIANTS]
    if not names or (outcome := _outcome(rated)) is None:
        return None
    label, values, is_share = outcome
    rows = [
        (name, system, found.estimate, found.cases)
        for name in names
        for system, found in against_parents(rated, values, _named(name), is_share=is_share)
    ]
    change = Column("change", "Variant minus parent", "points" if is_share else "decimal", True)
    table = FigureTable.of_rows(
        "changes",
        f"Change in “{label}”" + ", in percentage points" * is_share,
        (Column("variant", "Variant"), SYSTEM, change, CASES),
        rows,
        "On the cases where the system was rated on both. These comparisons are exploratory, and "
        "their intervals are not corrected for their number.",
    )
    lead = "Elsewhere in this report, a case’s variants are averaged with it."
    return Evaluation("variants", "Variants beside their parents", lead, (table,))


def name_of(lineage: Lineage) -> str:
    level = f"Masking level {lineage.masking}" * bool(lineage.masking)
    return ", ".join(filter(None, (lineage.variant, level)))


def by_lineage(rated: Rated, values: ByAnswer) -> dict[tuple[str, Lineage], list[str]]:
    """Each system's answers to each variant: one for each run."""
    return grouped(((rated.system_of[a], lineage_of(rated.case_of[a])), a) for a in values)


def against_parents(
    rated: Rated, values: ByAnswer, chosen: Callable[[Lineage], bool], *, is_share: bool
) -> Iterator[tuple[str, Difference]]:
    answers = by_lineage(rated, values)

    def mean(system: str, lineage: Lineage) -> float:
        return float(np.mean([values[answer] for answer in answers[system, lineage]]))

    changes = {
        own[0]: mean(system, lineage) - mean(system, parent)
        for (system, lineage), own in answers.items()
        if chosen(lineage) and (parent := lineage.parent) and (system, parent) in answers
    }
    for system, column in zip(rated.systems, rated.by_case(changes).T, strict=True):
        if len(found := column[np.isfinite(column)]):
            change = paired_change(found, of_shares=is_share)
            yield system, traced(change, cases=rated.cases_of(system, changes))


def _named(name: str) -> Callable[[Lineage], bool]:
    return lambda lineage: name_of(lineage) == name


def _outcome(rated: Rated) -> tuple[str, ByAnswer, bool] | None:
    """Passing if the protocol defines it, or else the first primary score."""
    if rated.passes:
        return rated.plan.pass_label, rated.passes, True
    for row in rated.snapshot.questions:
        if row.primary and row.about == "answer" and row.type in ("scale", "number", "yes_no"):
            return row.label, rated.values(row.declared_name, number_for), row.type == "yes_no"
    return None
