"""Results of scale, number, yes/no and single-choice questions."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from math import fsum
from typing import TypeVar

import numpy as np

from adjudication.document.counts import traced
from adjudication.report.ratings.units import Scoring, Unit, as_cases
from adjudication.report.results.ranks import Comparison, Results, SystemResult, comparison
from adjudication.snapshot.tables import QuestionRow, Value
from adjudication.stats.differences import mcnemar, paired_shares, paired_t
from adjudication.stats.estimate import Estimate, Floats, divide
from adjudication.stats.means import is_binary, means, proportions
from adjudication.stats.ratings import Indices, places
from adjudication.stats.votes import numbered
from annotate.grouping import grouped

ToNumber = Callable[[Value], float]
_Kind = TypeVar("_Kind", bound=Results)


@dataclass(frozen=True, kw_only=True)
class SystemScore(SystemResult):
    score: Estimate  # for yes/no, the share of "yes"
    first_ratings_score: Estimate


@dataclass(frozen=True, kw_only=True)
class SystemChoices(SystemResult):
    shares: tuple[Estimate, ...]  # in the order of the question's options


@dataclass(frozen=True, kw_only=True)
class ScoreResults(Results):
    systems: tuple[SystemScore, ...]
    rated: int
    adjudicated: int


@dataclass(frozen=True, kw_only=True)
class ChoiceResults(Results):
    systems: tuple[SystemChoices, ...]


def score_results(scoring: Scoring) -> ScoreResults:
    question, units, names = scoring.question, scoring.units, scoring.names
    yes_no = question.type == "yes_no"
    final, first = case_scores(scoring, number_for(question))
    average = proportions if yes_no else means
    both = average(*sums_and_totals(np.hstack([final, first])), scoring.seed)
    cases, of_firsts = np.isfinite(final).sum(axis=0), both[len(names) :]
    rows = [
        SystemScore(name=name, cases=int(cases[i]), score=both[i], first_ratings_score=of_firsts[i])
        for i, name in enumerate(names)
    ]
    if question.favourable:
        sign = -1 if question.favourable == "high" else 1
        rows.sort(key=lambda row: (not row.cases, sign * round(row.score.value or 0, 9)))
    results = ScoreResults(
        systems=tuple(rows),
        comparisons=paired_comparisons(
            {row.name: final[:, names.index(row.name)] for row in rows},
            binary=yes_no and is_binary(final[np.isfinite(final)]),
            of_shares=yes_no,
        ),
        favourable=question.favourable,
        cases=len(final),
        rated=sum(unit.has_score for unit in units),
        adjudicated=sum(unit.adjudicated_value is not None for unit in units),
    )
    scored = [unit for unit in units if unit.has_score]
    return traced(
        with_cases(results, scored, scoring.systems),
        rated=(unit.item.case for unit in scored),
        adjudicated=(unit.item.case for unit in units if unit.adjudicated_value is not None),
    )


def choice_results(scoring: Scoring) -> ChoiceResults:
    options = scoring.question.options
    tables = [case_scores(scoring, partial(indicator, option.value))[0] for option in options]
    by_option = [proportions(*sums_and_totals(table), scoring.seed) for table in tables]
    results = ChoiceResults(
        systems=tuple(
            SystemChoices(
                name=name,
                cases=int(np.isfinite(tables[0][:, column]).sum()),
                shares=tuple(option[column] for option in by_option),
            )
            for column, name in enumerate(scoring.names)
        ),
        cases=len(tables[0]),
    )
    return with_cases(results, [u for u in scoring.units if u.has_score], scoring.systems)


def with_cases(results: _Kind, units: list[Unit], systems: dict[str, str]) -> _Kind:
    """`units` are those that the results rest on."""
    by_system = cache(lambda: grouped((systems[unit.answer or ""], unit) for unit in units))

    def shared(first: str, second: str) -> Iterator[str]:
        groups = {unit.group for unit in by_system()[second]}
        yield from as_cases(unit for unit in by_system()[first] if unit.group in groups)

    rows = tuple(traced(row, cases=shared(row.name, row.name)) for row in results.systems)
    pairs = tuple(traced(p, cases=shared(p.first, p.second)) for p in results.comparisons)
    return traced(replace(results, systems=rows, comparisons=pairs), cases=as_cases(units))


def number_for(question: QuestionRow) -> ToNumber:
    return partial(indicator, "yes") if question.type == "yes_no" else float


def paired_comparisons(
    by_system: dict[str, Floats], binary: bool, *, of_shares: bool = True
) -> tuple[Comparison, ...]:
    """Every pair of systems, on the cases that both have. NaN marks a case that one lacks."""
    test = mcnemar if binary else paired_shares if of_shares else paired_t
    comparisons = []
    for first, second in combinations(by_system, 2):
        differences = by_system[first] - by_system[second]
        comparisons.append(comparison(first, second, test(differences[np.isfinite(differences)])))
    return tuple(comparisons)


def sums_and_totals(scores: Floats) -> tuple[Floats, Floats]:
    """Tables for `means` in which every case that has a score weighs the same."""
    return np.nan_to_num(scores), np.isfinite(scores).astype(np.float64)


def case_scores(scoring: Scoring, to_number: ToNumber) -> tuple[Floats, Floats]:
    """The final scores, and those from first ratings alone.

    Each is cases with a score × systems, both in order of name; NaN where a system has none.
    """
    scored = [unit for unit in scoring.units if unit.has_score]
    answer, cell, cells = nesting(scored, scoring.systems)
    width = len(scoring.names)

    def table(values: Floats) -> Floats:
        for parent in (answer, cell):
            rated = np.isfinite(values)
            sums = np.bincount(parent, np.where(rated, values, 0)).astype(np.float64)
            values = divide(sums, np.bincount(parent, rated).astype(np.float64))
        scores = np.full((cells.max(initial=-1) // width + 1, width), np.nan)
        scores.flat[cells] = values
        return scores

    final, first = unit_scores(scored, to_number)
    return table(final), table(first)


def nesting(units: list[Unit], systems: dict[str, str]) -> tuple[Indices, Indices, Indices]:
    """Each unit's answer, each answer's cell, and each cell's place in cases × systems.

    An answer that is in several pairs is rated in each, but is still one answer.
    """
    column = places(sorted(set(systems.values())))
    answer = numbered([unit.answer or "" for unit in units])
    one_each = [units[index] for index in np.unique(answer, return_index=True)[1]]
    columns = np.array([column[systems[unit.answer or ""]] for unit in one_each], dtype=np.intp)
    rows = numbered([unit.group for unit in one_each])
    cells, cell = np.unique(rows * len(column) + columns, return_inverse=True)
    return answer, cell, cells


def unit_scores(units: list[Unit], to_number: ToNumber) -> tuple[Floats, Floats]:
    """Each unit's final score, and the mean of its first ratings."""
    mean = cache(partial(mean_rating, to_number=to_number))  # Few sets of ratings are distinct.
    first = np.array([mean(tuple(unit.first.values())) for unit in units])
    final = first.copy()
    for index, unit in enumerate(units):
        if unit.adjudicated_value is not None:
            final[index] = to_number(unit.adjudicated_value)
    return final, first


def mean_rating(values: Collection[Value], to_number: ToNumber) -> float:
    return fsum(map(to_number, values)) / len(values) if values else np.nan


def indicator(wanted: Value, value: Value) -> float:
    return float(value == wanted)
