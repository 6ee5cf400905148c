"""Results of a preference question, from first votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from adjudication.document.counts import traced
from adjudication.report.ratings.units import CHOICES_OF_ANSWER, Scoring, Unit
from adjudication.report.results.ballots import OUTCOMES, Ballots, points
from adjudication.report.results.ranks import Results, SystemResult, comparison
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.bradley_terry import Component, fit_components
from adjudication.stats.differences import Difference
from adjudication.stats.estimate import Estimate, undefined
from adjudication.stats.means import Share, shares
from adjudication.stats.ratings import places, tally
from adjudication.stats.votes import Votes, numbered

Status = Literal["ok", "separated", "disconnected", "no_votes"]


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
    status: Status
    regularised: bool
    regularised_replicates: int
    offers_tie: bool
    offers_both_bad: bool
    votes: int
    same_system_votes: int = 0  # on two answers by one system, and so left out


def left_share(units: list[Unit], seed: int) -> Share:
    """Of the first votes that chose an answer, those that chose the one on the left."""
    case = numbered([unit.group for unit in units])
    decisive = [
        (index, vote == unit.first_left[reviewer])
        for index, unit in enumerate(units)
        for reviewer, vote in unit.first.items()
        if vote in CHOICES_OF_ANSWER and unit.first_left[reviewer]
    ]
    of_unit, left = np.array(decisive, dtype=np.intp).reshape(-1, 2).T
    at = case[of_unit], np.zeros_like(left), (int(case.max(initial=-1)) + 1, 1)
    return traced(
        shares(tally(*at, left.astype(np.float64)), tally(*at), seed)[0],
        count=(units[index].item.case for index, is_left in decisive if is_left),
        total=(units[index].item.case for index, _ in decisive),
    )


def votes_of(scoring: Scoring, words: Mapping[str, int] | None = None) -> Votes:
    """First votes between different systems, which are numbered in order of name."""
    systems, number = scoring.systems, places(scoring.names)
    groups, raters, rows = [], [], []
    for unit in scoring.units:
        one, two = unit.item.answer_1, unit.item.answer_2
        if not two or systems[one] == systems[two]:
            continue
        for reviewer, vote in sorted(unit.first.items()):
            left = unit.first_left[reviewer]
            a, b = (two, one) if left == "answer_2" else (one, two)
            won = points(scoring.question, vote, left or "answer_1")
            lengths = (words[a], words[b]) if words else (0, 0)
            groups.append(unit.group)
            raters.append(reviewer)
            rows.append((number[systems[a]], number[systems[b]], won, bool(left), *lengths))
    table = np.array(rows, dtype=np.float64).reshape(-1, 6)
    return Votes(
        systems=len(number),
        case=numbered(groups),
        rater=numbered(raters),
        a=table[:, 0].astype(np.intp),
        b=table[:, 1].astype(np.intp),
        points=table[:, 2],
        sided=table[:, 3] > 0,
        lengths=table[:, 4:] if words else None,
    )


def preference_results(scoring: Scoring) -> PreferenceResults:
    results = vote_results(scoring.question, votes_of(scoring), scoring.names, scoring.seed)
    cast = sum(len(unit.first) for unit in scoring.units)
    ballots = Ballots(scoring)

    def with_cases(row: SystemStrength) -> SystemStrength:
        won, tied, lost = (
            traced(share, count=ballots.cases(row.name, outcome), total=ballots.cases(row.name))
            for share, outcome in zip(
                (row.win_share, row.tie_share, row.loss_share), OUTCOMES, strict=True
            )
        )
        row = replace(row, win_share=won, tie_share=tied, loss_share=lost)
        return traced(row, cases=ballots.groups(row.name))

    def linked_to(name: str) -> list[str]:
        [component] = (row.component for row in systems if row.name == name)
        return [row.name for row in systems if row.component == component]

    systems = results.systems
    results = replace(
        results,
        systems=tuple(map(with_cases, results.systems)),
        comparisons=tuple(
            traced(pair, cases=ballots.groups(*linked_to(pair.first)))
            for pair in results.comparisons
        ),
        same_system_votes=cast - results.votes,
    )
    return traced(results, votes=ballots.every_vote(), cases=ballots.groups(*scoring.names))


def vote_results(
    question: QuestionRow, votes: Votes, names: Sequence[str], seed: int
) -> PreferenceResults:
    wins, ties = votes.tally(votes.case)
    outcomes = [wins.sum(axis=2), ties.sum(axis=2), wins.sum(axis=1)]
    every = shares(np.hstack(outcomes), np.tile(np.sum(outcomes, axis=0), 3), seed)
    won, tied, lost = (every[start:][: len(names)] for start in range(0, len(every), len(names)))
    components = fit_components(wins, ties, seed)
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
        votes=len(votes.points),
    )


def _between(components: list[Component], first: int, second: int) -> Difference:
    for component in components:
        if (first, second) in component.differences:
            return component.differences[first, second]
    return Difference(undefined("not_compared"), 0, "score", None)


def _status(components: list[Component], systems: int) -> Status:
    if not components:
        return "no_votes"
    if len(components[0].systems) < systems:
        return "disconnected"
    return "separated" if components[0].regularised else "ok"
