"""The share of answers that pass, as the protocol defines passing."""

from collections import defaultdict
from collections.abc import Iterator

from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import Rated, only, with_cases
from annotate.wording import counted
from cases.protocol import KINDS
from cases.tables.vocabulary import spelling_key

_MOST_VALUES = 30
_OF_ONE_GUIDELINE = ("guidelineversion", "guidelinedate")  # Two guidelines' second versions differ.


def describe(rated: Rated) -> Evaluation | None:
    if not rated.plan.passes:
        return None
    share = Column("share", rated.plan.pass_label, "percent", plotted=True)
    tables, divisions = [_by_system(rated, share)], []
    for field in rated.plan.case_fields:
        parts = _by_value(rated, field)
        # A field that divides the cases as an earlier one does would repeat its table.
        if 1 < len(parts) <= _MOST_VALUES and sorted(parts.values()) not in divisions:
            divisions.append(sorted(parts.values()))
            each = {value: rated.share(only(rated.passes, own)) for value, own in parts.items()}
            rows = [(value, *row) for value in each for row in with_cases(each[value])]
            columns = (Column("value", field), SYSTEM, share, CASES)
            tables.append(FigureTable.of_rows(spelling_key(field), f"By “{field}”", columns, rows))
    lead = f"An answer counts as “{rated.plan.pass_label}” if {' and '.join(_terms(rated))}."
    title = f"Answers that count as “{rated.plan.pass_label}”"
    return Evaluation("passing", title, lead, tuple(tables))


def kind_of(rated: Rated, system: str) -> str:
    stated = (row.kind for row in rated.snapshot.systems if row.name == system)
    return KINDS.get(next(stated, ""), "Not stated")


def _by_system(rated: Rated, share: Column) -> FigureTable:
    kinds = [Column("kind", "Kind")] * any(row.kind for row in rated.snapshot.systems)
    left_out = len(rated.case_of) - len(rated.passes)
    return FigureTable(
        "systems",
        "By system",
        (SYSTEM, *kinds, share, CASES),
        [
            {"system": system, "share": mean, "cases": cases, "kind": kind_of(rated, system)}
            for system, mean, cases in with_cases(rated.share(rated.passes))
        ],
        f"Left out, as unrated or evenly split with no verdict: {counted(left_out, 'answer')}."
        * bool(left_out),
    )


def _terms(rated: Rated) -> Iterator[str]:
    for name in rated.plan.passes:
        question = rated.wordings(name)[-1]
        high = question.favourable == "high"
        if question.type == "yes_no":
            yield f"“{question.label}” is {'yes' if high else 'no'}"
        else:
            point = rated.plan.good_from[name]
            yield f"“{question.label}” is {point} or {'more' if high else 'less'}"


def _by_value(rated: Rated, field: str) -> dict[str, list[str]]:
    found, name = defaultdict(list), spelling_key(field)
    for answer, case in rated.case_of.items():
        fields = rated.fields_of.get(case, {})
        if value := fields.get(name):
            if name in _OF_ONE_GUIDELINE and "guidelinename" in fields:
                value = f"{fields['guidelinename']}, {value}"
            found[value].append(answer)
    return dict(sorted(found.items()))
