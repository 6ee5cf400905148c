"""Puts the report together from its sections."""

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
from adjudication.report.disputes import DisputeRates, dispute_rates
from adjudication.report.guesses import Guesses, describe_guesses
from adjudication.report.harm import harm_results
from adjudication.report.preferences import left_share, preference_results
from adjudication.report.progress import Progress, count_progress
from adjudication.report.removals import WordsRemoved, words_removed
from adjudication.report.results import Results, rank_systems
from adjudication.report.scores import choice_results, score_results
from adjudication.report.units import Unit, count_blanks, systems_by_answer, units_by_question
from adjudication.snapshot.tables import (
    DisclosureRow,
    QuestionRow,
    Snapshot,
    StudyFacts,
    VerdictRow,
)
from adjudication.stats.bootstrap import REPLICATES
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


@dataclass(frozen=True)
class Report:
    study: StudyFacts
    progress: Progress
    disclosures: tuple[DisclosureRow, ...]
    questions: tuple[QuestionReport, ...]  # primary ones first; free text has no statistics
    disputes: DisputeRates
    words_removed: tuple[WordsRemoved, ...]
    guesses: Guesses | None
    replicates: int
    asks_about_harm: bool  # if not, the absence of harm flags means nothing
    few_cases: bool

    def question(self, name: str) -> QuestionReport:
        return {question.name: question for question in self.questions}[name]


def compute_report(snapshot: Snapshot) -> Report:
    units = units_by_question(snapshot)
    systems = systems_by_answer(snapshot)
    questions = sorted(
        (question for question in snapshot.questions if question.type != "text"),
        key=lambda question: not question.primary,
    )
    seed = snapshot.study.bootstrap_seed
    results = rank_systems(
        {
            question: found
            for question in questions
            if (found := _results(question, units[question.name], systems, seed))
        },
        final=snapshot.study.state != "open",
    )
    progress = count_progress(snapshot)
    return Report(
        study=snapshot.study,
        progress=progress,
        disclosures=snapshot.disclosures,
        questions=tuple(
            _question_report(snapshot, row, units[row.name], systems, results.get(row))
            for row in questions
        ),
        disputes=dispute_rates(snapshot),
        words_removed=words_removed(snapshot),
        guesses=describe_guesses(snapshot, units),
        replicates=REPLICATES,
        asks_about_harm=any(question.type == "harm" for question in questions),
        few_cases=0 < progress.groups < FEW_CASES,
    )


def _results(
    question: QuestionRow, units: list[Unit], systems: dict[str, str], seed: int
) -> Results | None:
    if not systems:
        return None
    match question.type, question.about:
        case "preference", _:
            return preference_results(question, units, systems, seed)
        case "scale" | "yes_no", "answer":
            return score_results(question, units, systems, seed)
        case "choice", "answer":
            return choice_results(question, units, systems, seed)
        case "harm", "answer":
            return harm_results(question, units, systems, seed)
    return None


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
