"""Omission and commission, by severity."""

from collections import Counter
from itertools import product
from typing import Any

from adjudication.report.details.safety import responses_to
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.harm import counted_units, severity
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.means import exact_share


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
    cases: set[tuple[str, str]] = set()
    worst: Counter[tuple[str, object, str]] = Counter()
    for unit in counted_units(harm, rated.units[harm.name]):
        system = rated.system_of[unit.answer or ""]
        cases.add((system, unit.group))
        for value in named.get(unit.key, ()):
            key = system, value, unit.group
            worst[key] = max(worst[key], severity(harm, unit))
    totals = Counter(system for system, _ in cases)
    counts = Counter((system, value, level) for (system, value, _), level in worst.items())
    levels = harm.options[1:]
    rows: list[Any] = []
    for system, option in product(rated.systems, source.options):
        at = {int(level.value): counts[system, option.value, int(level.value)] for level in levels}
        severe = sum(n for level, n in at.items() if level >= harm.severe_threshold)
        share = exact_share(severe, totals[system])
        rows.append((system, option.label, *at.values(), share, share.cases))
    columns = (
        *(SYSTEM, Column("source", "Source")),
        *(Column(f"severity_{level.value}", level.label, "count") for level in levels),
        *(Column("severe", "Severe or worse", "percent"), CASES),
    )
    note = "A source counts if any reviewer named it and no third expert overruled it."
    caption = f"Cases by source and severity: {harm.label}"
    return FigureTable.of_rows(source.name, caption, columns, rows, note)
