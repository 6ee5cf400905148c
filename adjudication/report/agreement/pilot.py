"""What the reviews so far say about the size of a study. It reads nothing about systems."""

from dataclasses import dataclass
from math import sqrt
from statistics import fmean, variance

from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import between_reviewers
from adjudication.report.ratings.units import CHOICES_OF_ANSWER, Unit, by_group, units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.snapshot.points import with_points
from adjudication.snapshot.tables import QuestionRow, Snapshot
from reviews.design.scores import as_number


@dataclass(frozen=True)
class Pilot:
    question: str  # the label of the question, by default the first primary one
    cases: int  # with a verdict on every item
    reviews_a_case: float  # of every purpose
    minutes_a_review: float  # zero where none was timed
    sd: float | None  # of one vote, or of the gap between single ratings of two answers
    alpha_half_width: float | None


def pilot_of(snapshot: Snapshot, name: str = "") -> Pilot | None:
    """From finished cases alone, since unfinished ones lack their third opinions."""
    snapshot = with_points(without_excluded(snapshot))
    unfinished = {item.group for item in snapshot.items if item.state in ("waiting", "disputed")}
    groups = {item.item: item.group for item in snapshot.items if item.group not in unfinished}
    reviews = [review for review in snapshot.reviews if review.item in groups]
    seconds = [review.seconds for review in reviews if not review.imported]
    question = min(
        snapshot.questions,
        key=lambda row: (name != (row.score_of or row.name), row.type == "text", not row.primary),
    )
    if not reviews:
        return None
    units = [
        unit for unit in units_by_question(snapshot)[question.name] if unit.item.item in groups
    ]
    coding = coding_for(question)
    ends = between_reviewers(units, coding, snapshot.study.bootstrap_seed).alpha.ci
    cases = len(set(groups.values()))
    return Pilot(
        question.label,
        cases,
        len(reviews) / cases,
        fmean(seconds or [0]) / 60,
        _sd_of_differences(question, [unit for unit in units if unit.first]),
        (ends[1] - ends[0]) / 2 if ends else None,
    )


def _sd_of_differences(question: QuestionRow, units: list[Unit]) -> float | None:
    """Between any two answers to a case. Real differences of systems are in it, so it errs high."""
    if question.type == "preference":
        votes = [vote in CHOICES_OF_ANSWER for unit in units for vote in unit.first.values()]
        return sqrt(fmean(votes)) if votes else None
    if question.type not in ("scale", "number", "yes_no") or question.about != "answer":
        return None
    spreads = []
    for case in by_group(units):
        ratings = {unit.answer: next(iter(unit.first.values())) for unit in case}
        if len(ratings) > 1:
            spreads.append(variance(as_number(value, None) for value in ratings.values()))
    return sqrt(2 * fmean(spreads)) if spreads else None
