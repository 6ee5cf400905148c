"""Omission and commission, by severity."""

from functools import partial
from itertools import product
from typing import Any

from adjudication.document.counts import Traced, behind
from adjudication.report.details.safety import responses_to
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from adjudication.report.ratings.units import as_cases, by_group
from adjudication.report.results.harm import counted_units, severity
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.means import exact_share
from annotate.grouping import grouped


def describe(rated: Rated) -> Evaluation | None:
    tables = tuple(
        _table(rated, source, harm)
        for source in rated.wordings(rated.plan.harm_source)
        for harm in rated.snapshot.questions
        if harm.type == "harm" and source.follows(harm)
    )
    lead = (
        "Adapted from NOHARM, with the AHRQ scale of severity. Each case stands at the worst "
        "severity of an answer with that source. Severities are never averaged."
    )
    return Evaluation("harm-sources", "Omission and commission", lead, tables) if tables else None


def _table(rated: Rated, source: QuestionRow, harm: QuestionRow) -> FigureTable:
    named = {unit.key: responses_to(unit) for unit in rated.units[source.name]}
    units = grouped(
        (rated.system_of[unit.answer or ""], unit)
        for unit in counted_units(harm, rated.units[harm.name])
    )
    levels = harm.options[1:]
    rows: list[Any] = []
    for system, option in product(rated.systems, source.options):
        own = by_group(unit for unit in units[system] if option.value in named.get(unit.key, ()))
        worst = (max(group, key=partial(severity, harm)) for group in own)
        cases = grouped((severity(harm, unit), unit.item.case) for unit in worst)
        at = {int(level.value): Traced.of(cases[int(level.value)]) for level in levels}
        severe = behind(*(n for level, n in at.items() if level >= harm.severe_threshold))
        share = exact_share(Traced.of(severe), Traced.of(as_cases(units[system])))
        rows.append((system, option.label, *at.values(), share, share.cases))
    columns = (
        *(SYSTEM, Column("source", "Source")),
        *(Column(f"severity_{level.value}", level.label, "count") for level in levels),
        *(Column("severe", "Severe or worse", "percent"), CASES),
    )
    note = "A source counts if any reviewer named it and no third expert overruled it."
    caption = f"Cases by source and severity: {harm.label}"
    return FigureTable.of_rows(source.name, caption, columns, rows, note)
