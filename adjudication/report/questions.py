"""Everything that the report says about each question."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, get_args

from adjudication.disputes.rules import Method
from adjudication.document.counts import Traced
from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.breakdowns import Breakdown, break_down
from adjudication.report.agreement.coding import coding_for, decoded_coding, severe_harm_coding
from adjudication.report.agreement.overall import (
    FEW_CASES,
    Agreement,
    between_reviewers,
    beyond_the_lead,
    describe_agreement,
    first_ratings,
    within_reviewers,
)
from adjudication.report.agreement.raters import RaterAgreement, describe_raters
from adjudication.report.ratings.subgroups import subgroups_of
from adjudication.report.ratings.units import Unit
from adjudication.report.results.by_system import results_by_system
from adjudication.report.results.preferences import left_share
from adjudication.report.results.ranks import Results
from adjudication.snapshot.tables import CANNOT_JUDGE, QuestionRow, Snapshot
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import Share
from annotate.grouping import grouped


@dataclass(frozen=True, kw_only=True)
class QuestionReport(QuestionRow):
    agreement: Agreement
    alpha_beyond_lead: Estimate | None  # a preference between two systems, once they are shown
    among_raters: RaterAgreement
    breakdowns: tuple[Breakdown, ...]  # of agreement: by batch, then by each case field
    self_consistency: Agreement
    severe_agreement: Agreement | None  # harm only: on whether it is severe
    left_share: Share | None  # preferences only
    # Responses of first reviews that are in no statistic.
    cannot_judge: int
    not_asked: int = 0  # as its condition was not met
    blanks: int = 0
    verdicts: dict[str, int]  # how many were reached by each method
    results: Results | None  # None while systems are not shown, or if it does not score them
    few_result_cases: bool

    @property
    def came_later(self) -> bool:
        """An amendment added or changed it, so none of its results was pre-specified."""
        return self.form_versions[0] > 1


def describe_questions(
    snapshot: Snapshot, units: dict[str, list[Unit]]
) -> tuple[QuestionReport, ...]:
    primary = {question.name for question in snapshot.questions if question.primary}
    questions = sorted(
        (question for question in snapshot.questions if question.type != "text"),
        key=lambda question: (question.margin_of or question.name) not in primary,
    )
    systems, seed = snapshot.systems_by_answer, snapshot.study.bootstrap_seed
    by_question, left_out = results_by_system(snapshot, questions, units), _left_out(snapshot)
    subgroupings, allowance = subgroups_of(snapshot), Allowance.for_study(len(snapshot.reviews))
    case_of = {item.item: item.case for item in snapshot.items}
    methods = grouped(((row.question, row.method), case_of[row.item]) for row in snapshot.verdicts)

    def describe(question: QuestionRow) -> QuestionReport:
        own, coding, results = units[question.name], coding_for(question), by_question.get(question)
        ratings, reviewers = first_ratings(own, coding)
        scored = question.has_mean and not question.margin_of
        severe = severe_harm_coding(question) if question.type == "harm" else None
        sizes = [row.cases for row in results.systems] if results else []
        sizes += [pair.cases for pair in results.comparisons] if results else []
        return QuestionReport(
            **vars(question),
            **left_out[question.name],
            agreement=describe_agreement(ratings, coding, seed),
            alpha_beyond_lead=beyond_the_lead(own, decoded_coding(question, own, systems), seed),
            among_raters=describe_raters(ratings, reviewers, coding, scored, seed, allowance),
            breakdowns=break_down(own, ratings, coding, subgroupings, seed, allowance),
            self_consistency=within_reviewers(own, coding, seed),
            severe_agreement=between_reviewers(own, severe, seed) if severe else None,
            left_share=left_share(own, seed) if question.type == "preference" else None,
            verdicts={way: Traced.of(methods[question.name, way]) for way in get_args(Method)},
            results=results,
            few_result_cases=any(0 < cases < FEW_CASES for cases in sizes),
        )

    return tuple(map(describe, questions))


def _left_out(snapshot: Snapshot) -> dict[str, dict[str, Any]]:
    """The responses of first reviews that give a question's statistics no value, by cause."""
    pairs = {item.item for item in snapshot.items if item.answer_2}
    firsts = {review.review: review for review in snapshot.reviews if review.purpose == "first"}
    ratings = [rating for rating in snapshot.ratings if rating.review in firsts]
    given = Counter(rating.question for rating in ratings)
    case_of = {item.item: item.case for item in snapshot.items}
    unjudged = grouped(
        (r.question, case_of[firsts[r.review].item]) for r in ratings if r.value == CANNOT_JUDGE
    )
    counts = {}
    for question in snapshot.questions:
        places = sum(
            2 if question.about == "answer" and review.item in pairs else 1
            for review in firsts.values()
            if review.form_version in question.form_versions
        )
        answered = given[question.name]
        if question.per_criterion:
            answered = len({(r.review, r.target) for r in ratings if r.question == question.name})
        # A work-up may have no step, and a case no positive criterion.
        absent = 0 if question.per_step or question.score_of else places - answered
        cause = "not_asked" if question.condition else "blanks"
        counts[question.name] = {"cannot_judge": Traced.of(unjudged[question.name]), cause: absent}
    return counts
