"""The share of answers that pass, as the protocol defines passing."""

from collections import defaultdict
from collections.abc import Iterator

from adjudication.report.evaluations.figures import (
    CASES,
    SYSTEM,
    Cell,
    Column,
    Evaluation,
    FigureTable,
)
from adjudication.report.evaluations.rated import ByAnswer, Rated, only
from annotate.wording import counted
from cases.protocol import KINDS
from cases.tables.vocabulary import spelling_key

_MOST_VALUES = 30
_OF_ONE_GUIDELINE = ("guidelineversion", "guidelinedate")  # Two guidelines' second versions differ.


def describe(rated: Rated) -> Evaluation | None:
    if not rated.plan.passes:
        return None
    share = Column("share", rated.plan.pass_label, "percent", plotted=True)
    kinds = [Column("kind", "Kind")] * any(row.kind for row in rated.snapshot.systems)
    left_out = counted(len(rated.case_of) - len(rated.passes), "answer")
    note = f"Left out, as unrated or evenly split with no verdict: {left_out}."
    tables = [
        FigureTable(
            "systems",
            "By system",
            (SYSTEM, *kinds, share, CASES),
            [
                row | {"kind": kind_of(rated, str(row["system"]))}
                for row in rows_by_system(rated, rated.passes)
            ],
            note * (len(rated.passes) < len(rated.case_of)),
        )
    ]
    divisions = []
    for field in rated.plan.case_fields:
        parts = _by_value(rated, field)
        # A field that divides the cases as an earlier one does would repeat its table.
        if 1 < len(parts) <= _MOST_VALUES and sorted(parts.values()) not in divisions:
            divisions.append(sorted(parts.values()))
            rows = [
                {"value": value} | row
                for value, answers in parts.items()
                for row in rows_by_system(rated, only(rated.passes, answers))
            ]
            columns = (Column("value", field), SYSTEM, share, CASES)
            tables.append(FigureTable(spelling_key(field), f"By “{field}”", columns, rows))
    lead = f"An answer counts as “{rated.plan.pass_label}” if {' and '.join(_terms(rated))}."
    return Evaluation(
        "passing", f"Answers that count as “{rated.plan.pass_label}”", lead, (*tables,)
    )


def kind_of(rated: Rated, system: str) -> str:
    stated = (row.kind for row in rated.snapshot.systems if row.name == system)
    return KINDS.get(next(stated, ""), "Not stated")


def rows_by_system(rated: Rated, passes: ByAnswer) -> Iterator[dict[str, Cell]]:
    for system, share in rated.share(passes).items():
        if share.cases:
            yield {"system": system, "share": share, "cases": share.cases}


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
