"""What the reviews so far say about the size of a study. It reads nothing about systems."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import comb, sqrt
from statistics import fmean, variance

from adjudication.report.agreement.coding import coding_for
from adjudication.report.agreement.overall import between_reviewers
from adjudication.report.ratings.units import Unit, by_group, units_by_question
from adjudication.report.results.exclusion import without_excluded
from adjudication.snapshot.tables import QuestionRow, Snapshot

_VOTES = {"answer_1": 0.5, "answer_2": -0.5}  # from an even share; a tie is 0


@dataclass(frozen=True)
class Pilot:
    question: str  # the label of the first primary question
    cases: int  # with a verdict on every item
    reviews_a_case: float  # of every purpose
    minutes_a_review: float  # zero where none was timed
    comparisons: int  # pairs of systems, times primary questions
    sd: float | None
    alpha_half_width: float | None


def pilot_of(snapshot: Snapshot) -> Pilot | None:
    """From finished cases alone, since unfinished ones lack their third opinions."""
    snapshot = without_excluded(snapshot)
    unfinished = {item.group for item in snapshot.items if item.state in ("waiting", "disputed")}
    groups = {item.item: item.group for item in snapshot.items if item.group not in unfinished}
    reviews = [review for review in snapshot.reviews if review.item in groups]
    seconds = [review.seconds for review in reviews if not review.imported]
    question = min(snapshot.questions, key=lambda row: (row.type == "text", not row.primary))
    if not reviews:
        return None
    units = [
        unit for unit in units_by_question(snapshot)[question.name] if unit.item.item in groups
    ]
    coding = coding_for(question)
    ends = between_reviewers(units, coding, snapshot.study.bootstrap_seed).alpha.ci
    cases = len(set(groups.values()))
    systems = max(Counter(answer.case for answer in snapshot.answers).values())
    return Pilot(
        question.label,
        cases,
        len(reviews) / cases,
        fmean(seconds or [0]) / 60,
        max(comb(systems, 2), 1) * max(sum(row.primary for row in snapshot.questions), 1),
        _sd_of_differences(question, [unit for unit in units if unit.first]),
        (ends[1] - ends[0]) / 2 if ends else None,
    )


def _sd_of_differences(question: QuestionRow, units: list[Unit]) -> float | None:
    """Between any two answers to a case. Real differences of systems are in it, so it errs high."""
    if question.type == "preference":
        leads = [fmean(_VOTES.get(str(vote), 0) for vote in unit.first.values()) for unit in units]
        return sqrt(fmean(lead**2 for lead in leads)) if leads else None
    if question.type not in ("scale", "number", "yes_no") or question.about != "answer":
        return None
    spreads = []
    for case in by_group(units):
        scores = defaultdict(list)
        for unit in case:
            values = (v == "yes" if isinstance(v, str) else v for v in unit.first.values())
            scores[unit.answer].append(fmean(values))
        if len(scores) > 1:
            spreads.append(variance(map(fmean, scores.values())))
    return sqrt(2 * fmean(spreads)) if spreads else None
