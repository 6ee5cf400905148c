"""Scores held against a standard: a point on the scale, or a margin behind another system."""

from dataclasses import dataclass

import numpy as np

from adjudication.report.ratings.units import Scoring
from adjudication.report.results.ranks import Results
from adjudication.report.results.scores import case_scores, sums_and_totals
from adjudication.snapshot.tables import AnalysisPlan, QuestionRow, Value
from adjudication.stats.differences import reverse
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import proportions


@dataclass(frozen=True)
class SystemGood:
    name: str
    cases: int
    share: Estimate
    first_ratings_share: Estimate


@dataclass(frozen=True)
class RatedGood:
    label: str  # of the worst point that counts as good
    declared: bool
    is_best: bool  # No point is better than that one.
    systems: tuple[SystemGood, ...]


@dataclass(frozen=True)
class MarginTest:
    system: str
    reference: str
    difference: Estimate  # the system minus the reference
    cases: int
    holds: bool | None  # The interval rules out trailing by the margin. None without one.
    late: bool  # One of the two joined after the launch, so this is exploratory.


@dataclass(frozen=True)
class NonInferiority:
    margin: float
    pairs: tuple[MarginTest, ...]


def rated_good(scoring: Scoring, results: Results, plan: AnalysisPlan) -> RatedGood | None:
    question, names = scoring.question, scoring.names
    if question.type != "scale" or results.favourable is None:
        return None
    best_first = question.options[:: -1 if question.favourable == "high" else 1]
    points = [option.value for option in best_first]
    point = plan.good_from.get(question.declared_name)
    # An earlier wording may have had another scale, which the declared point does not fit.
    declared = point is not None and point in points
    worst = points.index(point) if point is not None and declared else int(len(points) >= 5)

    def is_good(value: Value) -> float:
        return float(value in points[: worst + 1])

    tables = case_scores(scoring, is_good)
    shares = proportions(*sums_and_totals(np.hstack(tables)), scoring.seed)
    return RatedGood(
        label=best_first[worst].label,
        declared=declared,
        is_best=worst == 0,
        systems=tuple(
            SystemGood(row.name, row.cases, *shares[names.index(row.name) :: len(names)])
            for row in results.systems
        ),
    )


def non_inferiority(
    question: QuestionRow, results: Results, plan: AnalysisPlan
) -> NonInferiority | None:
    margin = plan.margins.get(question.declared_name)
    if margin is None or results.favourable is None or not results.comparisons:
        return None
    pairs = []
    for pair in results.comparisons:
        for system, reference, difference in (
            (pair.first, pair.second, pair.difference),
            (pair.second, pair.first, reverse(pair.difference)),
        ):
            lead = difference if results.favourable == "high" else reverse(difference)
            holds = None if lead.ci is None else lead.ci[0] > -margin
            pairs.append(MarginTest(system, reference, difference, pair.cases, holds, pair.late))
    place = {row.name: index for index, row in enumerate(results.systems)}
    pairs.sort(key=lambda pair: (place[pair.system], place[pair.reference]))
    return NonInferiority(margin, tuple(pairs))
