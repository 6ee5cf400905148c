"""What the report adds to each question's main results by system."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from adjudication.report.details.bias import Bias, describe_bias
from adjudication.report.details.reviewer_range import ReviewerRange, score_range, strength_range
from adjudication.report.details.standards import (
    NonInferiority,
    RatedGood,
    non_inferiority,
    rated_good,
)
from adjudication.report.details.subgroup_results import FieldResults, field_results
from adjudication.report.details.win_matrix import MatrixBlock, win_matrix
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.subgroups import subgroups_of
from adjudication.report.ratings.units import Unit
from adjudication.report.results.preferences import PreferenceResults, votes_of
from adjudication.report.results.scores import ScoreResults, number_for
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.votes import Votes


@dataclass(frozen=True)
class Details:
    question: str
    good: RatedGood | None = None
    non_inferiority: NonInferiority | None = None
    matrix: tuple[MatrixBlock, ...] = ()
    bias: Bias | None = None
    reviewer_range: ReviewerRange | None = None  # primary questions only
    fields: tuple[FieldResults, ...] = ()  # primary and harm questions only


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
