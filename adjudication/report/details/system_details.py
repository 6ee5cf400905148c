"""What the report adds to each question's main results by system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adjudication.report.agreement.overall import FEW_CASES
from adjudication.report.details.preferences import (
    Bias,
    MatrixBlock,
    describe_bias,
    win_matrix,
    with_cases,
)
from adjudication.report.details.reviewer_range import ReviewerRange, score_range, strength_range
from adjudication.report.details.standards import (
    NonInferiority,
    RatedGood,
    non_inferiority,
    rated_good,
)
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.subgroups import Subgrouping, subgroups_of
from adjudication.report.ratings.units import Scoring, Unit
from adjudication.report.results.ballots import Ballots
from adjudication.report.results.by_system import question_results
from adjudication.report.results.preferences import PreferenceResults, votes_of
from adjudication.report.results.ranks import Results, rank_family
from adjudication.report.results.scores import ScoreResults
from adjudication.snapshot.tables import QuestionRow, Snapshot
from adjudication.stats.votes import Votes
from annotate.grouping import grouped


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


def _by_field(scoring: Scoring, overall: Results, grouping: Subgrouping) -> FieldResults:
    """Only a pre-specified field is ranked, with all its subgroups' tests as one family."""
    value_of = {case: value for value, cases in grouping.values.items() for case in cases}
    divided = grouped((value_of.get(unit.item.case), unit) for unit in scoring.units)
    found = {
        value: results
        for value in grouping.values
        if divided[value] and (results := question_results(replace(scoring, units=divided[value])))
    }
    if grouping.prespecified and overall.favourable and overall.ranked_by == "tests":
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
    groupings, described = subgroups_of(snapshot), []
    for question in questions:
        if (results := question.results) and results.cases:
            scoring = Scoring.of(snapshot, question, units[question.name])
            details = _details(snapshot, scoring.answerable, results)
            if (question.primary or question.type == "harm") and question.type != "choice":
                fields = (_by_field(scoring, results, grouping) for grouping in groupings)
                details = replace(details, fields=tuple(f for f in fields if f.subgroups))
            described.append(details)
    return tuple(described)


def vote_details(
    question: QuestionRow, votes: Votes, names: list[str], results: PreferenceResults, seed: int
) -> Details:
    order = [system.name for system in results.systems]
    return Details(
        question.name,
        matrix=win_matrix(votes, names, order, seed) if len(names) > 2 else (),
        bias=describe_bias(votes, names, results, seed),
        reviewer_range=strength_range(votes, names, results) if question.primary else None,
    )


def _details(snapshot: Snapshot, scoring: Scoring, results: Results) -> Details:
    question = scoring.question
    if isinstance(results, PreferenceResults):
        votes = votes_of(scoring, words={row.answer: row.words for row in snapshot.answers})
        details = vote_details(question, votes, scoring.names, results, scoring.seed)
        return replace(details, matrix=with_cases(details.matrix, Ballots(scoring)))
    if not isinstance(results, ScoreResults):
        return Details(question.name)
    spans = score_range(scoring, snapshot.reviews, results) if question.primary else None
    good = rated_good(scoring, results, snapshot.analysis)
    tests = non_inferiority(question, results, snapshot.analysis)
    return Details(question.name, good, tests, reviewer_range=spans)
