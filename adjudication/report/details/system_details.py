"""What the report adds to each question's main results by system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.details.preferences import Bias, MatrixBlock, describe_bias, win_matrix
from adjudication.report.details.reviewer_range import ReviewerRange, score_range, strength_range
from adjudication.report.details.standards import (
    NonInferiority,
    RatedGood,
    non_inferiority,
    rated_good,
)
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.subgroups import Subgrouping, subgroups_of
from adjudication.report.ratings.units import Unit
from adjudication.report.results.by_system import question_results
from adjudication.report.results.preferences import PreferenceResults, votes_of
from adjudication.report.results.ranks import Results, rank_family
from adjudication.report.results.scores import ScoreResults, number_for
from adjudication.snapshot.tables import QuestionRow, Snapshot
from adjudication.stats.votes import Votes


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


@dataclass(frozen=True)
class Details:
    question: str
    good: RatedGood | None = None
    non_inferiority: NonInferiority | None = None
    matrix: tuple[MatrixBlock, ...] = ()
    bias: Bias | None = None
    reviewer_range: ReviewerRange | None = None  # primary questions only
    fields: tuple[FieldResults, ...] = ()  # primary and harm questions only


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


def describe_details(
    snapshot: Snapshot, questions: Sequence[QuestionReport], units: dict[str, list[Unit]]
) -> tuple[Details, ...]:
    systems, groupings = snapshot.systems_by_answer, subgroups_of(snapshot)
    seed = snapshot.study.bootstrap_seed
    described = []
    for question in questions:
        if (results := question.results) and results.cases:
            rated = units[question.name]
            details = _details(snapshot, question, rated, systems)
            if (question.primary or question.type == "harm") and question.type != "choice":
                fields = (
                    field_results(question, rated, systems, results, g, seed) for g in groupings
                )
                details = replace(details, fields=tuple(f for f in fields if f.subgroups))
            described.append(details)
    return tuple(described)


def vote_details(
    question: str,
    primary: bool,
    votes: Votes,
    names: list[str],
    results: PreferenceResults,
    seed: int,
) -> Details:
    order = [system.name for system in results.systems]
    return Details(
        question,
        matrix=win_matrix(votes, names, order, seed) if len(names) > 2 else (),
        bias=describe_bias(votes, names, results, seed),
        reviewer_range=strength_range(votes, names, results) if primary else None,
    )


def _details(
    snapshot: Snapshot, question: QuestionReport, units: list[Unit], systems: dict[str, str]
) -> Details:
    results, seed = question.results, snapshot.study.bootstrap_seed
    units = [unit for unit in units if not unit.unanswerable]
    if isinstance(results, PreferenceResults):
        words = {row.answer: row.words for row in snapshot.answers}
        votes, names = votes_of(question, units, systems, words), sorted(set(systems.values()))
        return vote_details(question.name, question.primary, votes, names, results, seed)
    if isinstance(results, ScoreResults):
        return Details(
            question.name,
            good=rated_good(question, units, systems, results, snapshot.analysis, seed),
            non_inferiority=non_inferiority(question, results, snapshot.analysis),
            reviewer_range=(
                score_range(units, systems, snapshot.reviews, number_for(question), results)
                if question.primary
                else None
            ),
        )
    return Details(question.name)
