"""Who was excluded, and the results with and without their reviews."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import Agreement, between_reviewers
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.units import units_by_question
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.harm import HarmResults
from adjudication.report.results.ranks import Results, SystemResult
from adjudication.snapshot.tables import Snapshot


@dataclass(frozen=True)
class ExcludedReviewer:
    reviewer: str
    reason: str
    reviews: int  # of every purpose
    first_reviews: int


@dataclass(frozen=True)
class WithAndWithout:
    question: QuestionReport  # without the excluded reviewers, as in the main report
    agreement_with: Agreement
    results_with: Results | None
    systems: tuple[tuple[SystemResult, SystemResult], ...]  # without, then with
    winner_changes: bool
    more_severe_with: bool  # for some system


@dataclass(frozen=True)
class Exclusions:
    reviewers: tuple[ExcludedReviewer, ...]
    reviews: int
    guesses: int  # known from unblinding on
    questions: tuple[WithAndWithout, ...]
    refilled: bool  # Others reviewed their items, and their flags of harm still count.


def describe_exclusions(whole: Snapshot, reported: Sequence[QuestionReport]) -> Exclusions | None:
    """`reported` holds the main report's questions. None where nobody is excluded."""
    reviews = Counter(row.reviewer for row in whole.reviews)
    firsts = Counter(row.reviewer for row in whole.reviews if row.purpose == "first")
    excluded = {
        row.reviewer: ExcludedReviewer(
            row.reviewer, row.excluded_because, reviews[row.reviewer], firsts[row.reviewer]
        )
        for row in whole.reviewers
        if row.excluded_because is not None
    }
    if not excluded:
        return None
    left_out = sum(row.reviews for row in excluded.values())
    return Exclusions(
        reviewers=tuple(excluded[name] for name in sorted(excluded)),
        reviews=left_out,
        guesses=sum(row.reviewer in excluded for row in whole.guesses),
        questions=_compare(whole, reported) if left_out else (),
        refilled=whole.settled_by > 1,
    )


def _compare(whole: Snapshot, reported: Sequence[QuestionReport]) -> tuple[WithAndWithout, ...]:
    units = units_by_question(whole)
    by_question = results_by_system(whole, whole.questions, units)
    results = {row.name: found for row, found in by_question.items()}
    compared = []
    for question in reported:
        rated = units[question.name]
        agreement = between_reviewers(rated, coding_for(question), whole.study.bootstrap_seed)
        compared.append(_side_by_side(question, agreement, results.get(question.name)))
    return tuple(compared)


def _side_by_side(
    question: QuestionReport, agreement: Agreement, results: Results | None
) -> WithAndWithout:
    main = question.results
    if main is None or results is None:
        return WithAndWithout(question, agreement, None, (), False, False)
    more_severe = False
    if isinstance(main, HarmResults) and isinstance(results, HarmResults):
        severe = {row.name: row.severe_share.count for row in main.systems}
        more_severe = any(row.severe_share.count > severe[row.name] for row in results.systems)
    return WithAndWithout(
        question=question,
        agreement_with=agreement,
        results_with=results,
        systems=tuple((row, results.system(row.name)) for row in main.systems),
        winner_changes=main.winner != results.winner,
        more_severe_with=more_severe,
    )
