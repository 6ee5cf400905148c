"""Reviews that count in no other figure: excluded reviewers', and a pilot's key holder's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import Agreement, between_reviewers
from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.units import Unit, flags_among, units_by_question
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.from_looks import without_tests
from adjudication.report.results.harm import HarmResults
from adjudication.report.results.ranks import Results, SystemResult
from adjudication.snapshot.grades import with_grades
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.means import Share, shares, summed_by_case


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


@dataclass(frozen=True)
class UnblindedQuestion:
    name: str
    same_response: Share  # of the pairings of their response with a first review's
    results: Results | None  # from their reviews alone; it ranks nothing


@dataclass(frozen=True)
class Unblinded:
    reviews: int
    questions: tuple[UnblindedQuestion, ...]
    flagged: int  # items on which they rated escalating harm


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
    if main.ranked_by == "looks":  # They are frozen, and the decision says what would change.
        main, results = map(without_tests, (main, results))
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


def describe_unblinded(
    whole: Snapshot, blind: dict[str, list[Unit]], reported: Sequence[QuestionReport]
) -> Unblinded | None:
    """`whole` is the snapshot as it was taken; the others are of the main report."""
    excluded = whole.excluded
    reviews = {row.review: row for row in whole.unblinded_reviews if row.reviewer not in excluded}
    if not reviews:
        return None
    alone = with_grades(
        replace(
            whole,
            reviews=tuple(replace(row, purpose="first") for row in reviews.values()),
            ratings=tuple(row for row in whole.unblinded_ratings if row.review in reviews),
            verdicts=(),
            disputes=(),
            late_flags=(),
        )
    )
    units = units_by_question(alone)
    found = results_by_system(alone, alone.questions, units)
    results = {row.name: _without_ranks(each) for row, each in found.items()}
    seed = whole.study.bootstrap_seed
    questions = tuple(
        UnblindedQuestion(name, _same_response(units[name], blind[name], seed), results.get(name))
        for name in (question.name for question in reported)
    )
    flagged = {flag.item for flag in flags_among(alone, alone.reviews)}
    return Unblinded(len(reviews), questions, len(flagged))


def _without_ranks(results: Results) -> Results:
    systems = sorted((replace(row, rank=None) for row in results.systems), key=lambda r: r.name)
    return replace(results, systems=tuple(systems), comparisons=(), winner=None)


def _same_response(theirs: list[Unit], blind: list[Unit], seed: int) -> Share:
    beside = {unit.key: unit.first.values() for unit in blind}
    pairings = (
        (unit.group, 0, value == other, 1)
        for unit in theirs
        for value, other in product(unit.first.values(), beside.get(unit.key, ()))
    )
    return shares(*summed_by_case((unit.group for unit in theirs), 1, pairings), seed)[0]
