"""Everything that the report says about each question."""

from collections import Counter
from dataclasses import dataclass
from typing import get_args, get_type_hints

from adjudication.report.agreement import (
    FEW_CASES,
    Agreement,
    between_reviewers,
    coding_for,
    severe_harm_coding,
    within_reviewers,
)
from adjudication.report.by_system import results_by_system
from adjudication.report.preferences import left_share
from adjudication.report.results import Results
from adjudication.report.units import Unit, count_blanks, systems_by_answer
from adjudication.snapshot.tables import QuestionRow, Snapshot, VerdictRow
from adjudication.stats.means import Share

_VERDICT_METHODS = get_args(get_type_hints(VerdictRow)["method"])


@dataclass(frozen=True, kw_only=True)
class QuestionReport(QuestionRow):
    agreement: Agreement
    self_consistency: Agreement
    severe_agreement: Agreement | None  # harm only: on whether it is severe
    left_share: Share | None  # preferences only
    blanks: int
    verdicts: dict[str, int]  # how many were reached by each method
    results: Results | None  # None while systems are not shown, or if it is not about one
    few_result_cases: bool


def describe_questions(
    snapshot: Snapshot, units: dict[str, list[Unit]]
) -> tuple[QuestionReport, ...]:
    questions = sorted(
        (question for question in snapshot.questions if question.type != "text"),
        key=lambda question: not question.primary,
    )
    systems = systems_by_answer(snapshot)
    results = results_by_system(snapshot, questions, units)
    return tuple(
        _question_report(snapshot, row, units[row.name], systems, results.get(row))
        for row in questions
    )


def _question_report(
    snapshot: Snapshot,
    question: QuestionRow,
    units: list[Unit],
    systems: dict[str, str],
    results: Results | None,
) -> QuestionReport:
    seed = snapshot.study.bootstrap_seed
    coding = coding_for(question, units, systems)
    methods = Counter(row.method for row in snapshot.verdicts if row.question == question.name)
    sizes = [] if results is None else [row.cases for row in results.systems]
    sizes += [] if results is None else [pair.cases for pair in results.comparisons]
    return QuestionReport(
        **vars(question),
        agreement=between_reviewers(units, coding, seed),
        self_consistency=within_reviewers(units, coding, seed),
        severe_agreement=(
            between_reviewers(units, severe_harm_coding(question), seed)
            if question.type == "harm"
            else None
        ),
        left_share=left_share(units, seed) if question.type == "preference" else None,
        blanks=count_blanks(snapshot, question, units),
        verdicts={method: methods[method] for method in _VERDICT_METHODS},
        results=results,
        few_result_cases=any(0 < cases < FEW_CASES for cases in sizes),
    )
