"""Results of a preference question, from first votes."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from adjudication.report.results import Results, SystemResult, comparison
from adjudication.report.units import CHOICES_OF_ANSWER, Unit, by_group
from adjudication.snapshot.tables import QuestionRow, Value
from adjudication.stats.bradley_terry import Component, fit_components
from adjudication.stats.differences import Difference
from adjudication.stats.estimate import Estimate, Floats, undefined
from adjudication.stats.means import Share, shares


@dataclass(frozen=True, kw_only=True)
class SystemStrength(SystemResult):
    strength: Estimate  # higher is better, whichever way the question is put
    regularised: bool
    # Of all the votes on this system's answers; "both bad" is a tie.
    win_share: Share
    tie_share: Share
    loss_share: Share


@dataclass(frozen=True, kw_only=True)
class PreferenceResults(Results):
    systems: tuple[SystemStrength, ...]
    status: Literal["ok", "separated", "disconnected", "no_votes"]
    regularised: bool
    regularised_replicates: int
    offers_tie: bool
    offers_both_bad: bool
    votes: int
    same_system_votes: int  # on two answers by one system, and so left out


def points(question: QuestionRow, vote: Value, target: str) -> float:
    """What a vote gives one of the two answers: 1 for a win, a half for a tie, 0 for a loss."""
    if vote not in CHOICES_OF_ANSWER:
        return 0.5
    return float((vote == target) != (question.favourable == "low"))


def left_share(units: list[Unit], seed: int) -> Share:
    """Of the first votes that chose an answer, those that chose the one on the left."""
    groups = by_group(units)
    left, decisive = np.zeros((2, len(groups), 1))
    for row, group in enumerate(groups):
        for unit in group:
            for reviewer, vote in unit.first.items():
                if vote in CHOICES_OF_ANSWER and unit.first_left[reviewer]:
                    decisive[row] += 1
                    left[row] += vote == unit.first_left[reviewer]
    return shares(left, decisive, seed)[0]


def preference_results(
    question: QuestionRow, units: list[Unit], systems: dict[str, str], seed: int
) -> PreferenceResults:
    names = sorted(set(systems.values()))
    wins, ties = _count_votes(question, units, {a: names.index(s) for a, s in systems.items()})
    outcomes = [wins.sum(axis=2), ties.sum(axis=2), wins.sum(axis=1)]
    won, tied, lost = (shares(outcome, np.sum(outcomes, axis=0), seed) for outcome in outcomes)
    components = fit_components(wins + ties / 2, seed)
    fitted = {
        system: (number, strength, component.regularised)
        for number, component in enumerate(components, start=1)
        for system, strength in zip(component.systems, component.strengths, strict=True)
    }

    rows = []
    for index, name in enumerate(names):
        number, strength, regularised = fitted.get(index, (None, undefined("not_compared"), False))
        rows.append(
            SystemStrength(
                name=name,
                cases=won[index].cases,
                component=number,
                strength=strength,
                regularised=regularised,
                win_share=won[index],
                tie_share=tied[index],
                loss_share=lost[index],
            )
        )
    rows.sort(key=lambda row: (row.component or len(names), -round(row.strength.value or 0, 9)))

    votes = int(wins.sum() + ties.sum() / 2)
    return PreferenceResults(
        systems=tuple(rows),
        comparisons=tuple(
            comparison(a.name, b.name, _between(components, *map(names.index, (a.name, b.name))))
            for a, b in combinations(rows, 2)
        ),
        favourable="high" if question.favourable else None,
        cases=len(wins),
        status=_status(components, len(names)),
        regularised=any(component.regularised for component in components),
        regularised_replicates=sum(component.regularised_replicates for component in components),
        offers_tie=any(option.value == "tie" for option in question.options),
        offers_both_bad=any(option.value == "both_bad" for option in question.options),
        votes=votes,
        same_system_votes=sum(len(unit.first) for unit in units) - votes,
    )


def _count_votes(
    question: QuestionRow, units: list[Unit], system_of: dict[str, int]
) -> tuple[Floats, Floats]:
    """Wins of row over column, and ties in both directions, as cases × systems × systems."""
    groups = by_group(
        unit
        for unit in units
        if unit.first
        and unit.item.answer_2
        and system_of[unit.item.answer_1] != system_of[unit.item.answer_2]
    )
    systems = len(set(system_of.values()))
    wins, ties = np.zeros((2, len(groups), systems, systems))
    for row, group in enumerate(groups):
        for unit in group:
            one, two = system_of[unit.item.answer_1], system_of[unit.item.answer_2 or ""]
            for vote in unit.first.values():
                won = points(question, vote, "answer_1")
                if won == 0.5:
                    ties[row, [one, two], [two, one]] += 1
                else:
                    wins[row, one, two] += won
                    wins[row, two, one] += 1 - won
    return wins, ties


def _between(components: list[Component], first: int, second: int) -> Difference:
    for component in components:
        if (first, second) in component.differences:
            return component.differences[first, second]
    return Difference(undefined("not_compared"), 0, "bootstrap_t", None)


def _status(
    components: list[Component], systems: int
) -> Literal["ok", "separated", "disconnected", "no_votes"]:
    if not components:
        return "no_votes"
    if len(components[0].systems) < systems:
        return "disconnected"
    return "separated" if components[0].regularised else "ok"
