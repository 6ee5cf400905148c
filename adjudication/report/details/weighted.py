"""The optional weighted score. Only systems that pass the safety floor are ranked by it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adjudication.report.questions import QuestionReport
from adjudication.report.ratings.units import Scoring, Unit
from adjudication.report.results.harm import floors_by_system
from adjudication.report.results.scores import case_scores, number_for, sums_and_totals
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.composite import Standing, standings, weighted_scores
from adjudication.stats.estimate import Estimate, Floats
from adjudication.stats.means import means, proportions
from adjudication.stats.safety import Floor


@dataclass(frozen=True)
class WeightedPart:
    label: str
    weight: float  # They sum to 1.
    score: Estimate  # from 0, the worst end of the scale, to 1, the best


@dataclass(frozen=True)
class SystemWeighted:
    name: str
    cases: int  # of its least rated part
    score: Estimate
    parts: tuple[WeightedPart, ...]
    floor: Floor | None
    standing: Standing | None  # among those that pass


@dataclass(frozen=True)
class WeightedScore:
    systems: tuple[SystemWeighted, ...]
    ranked: int
    unusable: tuple[str, ...] = ()  # questions without a single wording; then there is no score


def weighted_score(
    snapshot: Snapshot, questions: Sequence[QuestionReport], units: dict[str, list[Unit]]
) -> WeightedScore | None:
    declared, systems = snapshot.analysis.weights, snapshot.systems_by_answer
    if not declared or not systems:
        return None
    rated = [q for q in questions if q.declared_name in declared and q.results and q.results.cases]
    wordings = [question.declared_name for question in rated]
    if unusable := tuple(name for name in sorted(declared) if wordings.count(name) != 1):
        return WeightedScore((), 0, unusable)

    seed, names = snapshot.study.bootstrap_seed, sorted(set(systems.values()))
    weights = np.array([declared[name] for name in wordings]) / sum(declared.values())
    scorings = [Scoring(q, units[q.name], systems, seed).answerable for q in rated]
    groups = sorted({group for scoring in scorings for group in _groups(scoring)})
    tables = [_scaled_scores(scoring, groups) for scoring in scorings]
    parts = [
        (proportions if question.type == "yes_no" else means)(*sums_and_totals(table), seed)
        for question, table in zip(rated, tables, strict=True)
    ]
    scores = weighted_scores(np.stack(tables, axis=2), weights, seed)
    floors = floors_by_system((question, question.results) for question in questions)
    passing = [
        i for i, n in enumerate(names) if floors.get(n) == "pass" and scores[i].value is not None
    ]
    components = np.array([[part[i].value for part in parts] for i in passing])
    ranked = standings(components, weights, seed) if passing else []
    places = dict(zip(passing, ranked, strict=True))
    rows = [
        SystemWeighted(
            name=name,
            cases=min(int(np.isfinite(table[:, i]).sum()) for table in tables),
            score=scores[i],
            parts=tuple(
                WeightedPart(question.label, float(weight), part[i])
                for question, weight, part in zip(rated, weights, parts, strict=True)
            ),
            floor=floors.get(name),
            standing=places.get(i),
        )
        for i, name in enumerate(names)
    ]
    # The rest stay in order of name, since an order by score would be a ranking.
    rows.sort(key=lambda row: row.standing.rank if row.standing else len(names) + 1)
    return WeightedScore(tuple(rows), len(passing))


def _groups(scoring: Scoring) -> set[str]:
    return {unit.group for unit in scoring.units if unit.has_score}


def _scaled_scores(scoring: Scoring, groups: list[str]) -> Floats:
    question, to_number = scoring.question, number_for(scoring.question)
    ends = question.limits or [to_number(option.value) for option in question.options]
    worst, best = (min(ends), max(ends))[:: 1 if question.favourable == "high" else -1]
    scores = (case_scores(scoring, to_number)[0] - worst) / (best - worst)
    table = np.full((len(groups), scores.shape[1]), np.nan)
    own = _groups(scoring)
    table[[group in own for group in groups]] = scores
    return table
