"""Results of scale, number, yes/no and single-choice questions."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from statistics import fmean

import numpy as np

from adjudication.report.results import Comparison, Results, SystemResult, comparison
from adjudication.report.units import Unit, by_group
from adjudication.snapshot.tables import QuestionRow, Value
from adjudication.stats.differences import mcnemar, paired_t
from adjudication.stats.estimate import Estimate, Floats
from adjudication.stats.means import is_binary, means, proportions

ToNumber = Callable[[Value], float]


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


def score_results(
    question: QuestionRow, units: list[Unit], systems: dict[str, str], seed: int
) -> ScoreResults:
    names = sorted(set(systems.values()))
    yes_no = question.type == "yes_no"
    to_number: ToNumber = partial(_indicator, "yes") if yes_no else float
    final = _case_scores(units, systems, to_number, adjudicated=True)
    first = _case_scores(units, systems, to_number, adjudicated=False)
    average = proportions if yes_no else means
    rows = [
        SystemScore(name=name, cases=int(cases), score=score, first_ratings_score=first_score)
        for name, cases, score, first_score in zip(
            names,
            np.isfinite(final).sum(axis=0),
            average(*sums_and_totals(final), seed),
            average(*sums_and_totals(first), seed),
            strict=True,
        )
    ]
    if question.favourable:
        sign = -1 if question.favourable == "high" else 1
        rows.sort(key=lambda row: (not row.cases, sign * round(row.score.value or 0, 9)))
    return ScoreResults(
        systems=tuple(rows),
        comparisons=paired_comparisons(
            {row.name: final[:, names.index(row.name)] for row in rows},
            binary=yes_no and is_binary(final[np.isfinite(final)]),
        ),
        favourable=question.favourable,
        cases=len(final),
        rated=sum(map(_has_score, units)),
        adjudicated=sum(unit.adjudicated_value is not None for unit in units),
    )


def choice_results(
    question: QuestionRow, units: list[Unit], systems: dict[str, str], seed: int
) -> ChoiceResults:
    tables = [
        _case_scores(units, systems, partial(_indicator, option.value), adjudicated=True)
        for option in question.options
    ]
    by_option = [proportions(*sums_and_totals(table), seed) for table in tables]
    return ChoiceResults(
        systems=tuple(
            SystemChoices(
                name=name,
                cases=int(np.isfinite(tables[0][:, column]).sum()),
                shares=tuple(option[column] for option in by_option),
            )
            for column, name in enumerate(sorted(set(systems.values())))
        ),
        cases=len(tables[0]),
    )


def paired_comparisons(by_system: dict[str, Floats], binary: bool) -> tuple[Comparison, ...]:
    """Every pair of systems, on the cases that both have. NaN marks a case that one lacks."""
    test = mcnemar if binary else paired_t
    comparisons = []
    for first, second in combinations(by_system, 2):
        differences = by_system[first] - by_system[second]
        comparisons.append(comparison(first, second, test(differences[np.isfinite(differences)])))
    return tuple(comparisons)


def sums_and_totals(case_scores: Floats) -> tuple[Floats, Floats]:
    """Tables for `means` in which every case that has a score weighs the same."""
    return np.nan_to_num(case_scores), np.isfinite(case_scores).astype(np.float64)


def _case_scores(
    units: list[Unit], systems: dict[str, str], to_number: ToNumber, adjudicated: bool
) -> Floats:
    """Cases × systems in order of name; NaN where a system has no rated answer."""
    names = sorted(set(systems.values()))
    groups = by_group(filter(_has_score, units))
    table = np.full((len(groups), len(names)), np.nan)
    for row, group in enumerate(groups):
        # An answer that is in several pairs is rated in each, but is still one answer.
        by_answer = defaultdict(list)
        for unit in group:
            if adjudicated and unit.adjudicated_value is not None:
                by_answer[unit.answer].append(to_number(unit.adjudicated_value))
            elif unit.first:
                by_answer[unit.answer].append(fmean(map(to_number, unit.first.values())))
        by_system = defaultdict(list)
        for answer, scores in by_answer.items():
            by_system[systems[answer or ""]].append(fmean(scores))
        for name, scores in by_system.items():
            table[row, names.index(name)] = fmean(scores)
    return table


def _has_score(unit: Unit) -> bool:
    return bool(unit.first) or unit.adjudicated_value is not None


def _indicator(wanted: Value, value: Value) -> float:
    return float(value == wanted)
