"""A question's results by system within each subgroup of a case field."""

from dataclasses import dataclass, replace

from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.ratings.subgroups import Subgrouping
from adjudication.report.ratings.units import Unit
from adjudication.report.results.by_system import question_results
from adjudication.report.results.ranks import Results, rank_family
from adjudication.snapshot.tables import QuestionRow


@dataclass(frozen=True)
class SubgroupResults:
    value: str
    results: Results
    small: bool


@dataclass(frozen=True)
class FieldResults:
    field: str
    prespecified: bool
    cases_left_out: int  # without a value, or with one of the rarest
    subgroups: tuple[SubgroupResults, ...]


def field_results(
    question: QuestionRow,
    units: list[Unit],
    systems: dict[str, str],
    overall: Results,
    grouping: Subgrouping,
    seed: int,
) -> FieldResults:
    """Only a pre-specified field is ranked, with all its subgroups' tests as one family."""
    value_of = {case: value for value, cases in grouping.values.items() for case in cases}
    divided: dict[str, list[Unit]] = {value: [] for value in grouping.values}
    for unit in units:
        if unit.item.case in value_of:
            divided[value_of[unit.item.case]].append(unit)
    found = {
        value: results
        for value, within in divided.items()
        if within and (results := question_results(question, within, systems, seed))
    }
    if grouping.prespecified and overall.favourable:
        family = rank_family([replace(results, late=overall.late) for results in found.values()])
    else:
        family = [replace(results, comparisons=()) for results in found.values()]
    return FieldResults(
        field=grouping.field,
        prespecified=grouping.prespecified,
        cases_left_out=grouping.cases_left_out + grouping.cases_without,
        subgroups=tuple(
            SubgroupResults(
                value,
                replace(results, systems=tuple(results.system(s.name) for s in overall.systems)),
                small=results.cases < FEW_CASES
                or any(0 < s.cases < FEW_CASES for s in results.systems),
            )
            for value, results in zip(found, family, strict=True)
        ),
    )
