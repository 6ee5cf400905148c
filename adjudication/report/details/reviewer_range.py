"""The main result's range when each reviewer is left out in turn."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from adjudication.report.ratings.units import Scoring
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.scores import (
    ScoreResults,
    mean_rating,
    nesting,
    number_for,
    unit_scores,
)
from adjudication.snapshot.tables import ReviewRow
from adjudication.stats.bradley_terry import is_separated, strengths
from adjudication.stats.estimate import NEGLIGIBLE, Floats, divide
from adjudication.stats.ratings import Indices
from adjudication.stats.votes import Votes, numbered


@dataclass(frozen=True)
class SystemRange:
    name: str
    value: float  # with everyone
    span: tuple[float, float] | None
    undefined: int  # reviewers without whom there is no figure


@dataclass(frozen=True)
class ReviewerRange:
    reviewers: int
    systems: tuple[SystemRange, ...]
    leader_changes: int  # reviewers without whom another system is strictly ahead of the first
    regularised: int = 0  # reviewers without whom the votes are separated


def strength_range(
    votes: Votes, names: Sequence[str], results: PreferenceResults
) -> ReviewerRange | None:
    wins, ties = votes.tally(votes.rater)
    if len(wins) < 2:
        return None
    own = wins + ties / 2
    rest = own.sum(axis=0) - own
    table, separated = np.full(rest.shape[:2], np.nan), np.zeros(len(rest), dtype=np.bool_)
    for component in {row.component for row in results.systems} - {None}:
        members = [names.index(row.name) for row in results.systems if row.component == component]
        within = rest[:, members][:, :, members]
        # The pairs that the others compared, as if the reviewer had never taken part.
        table[:, members] = strengths(within, within + within.swapaxes(1, 2) > 0)
        separated |= is_separated(within)
    ranked = results.favourable is not None and results.status != "disconnected"
    values = {r.name: r.strength.value for r in results.systems if r.strength.value is not None}
    return _summary(table, values, names, sign=int(ranked), regularised=int(separated.sum()))


def score_range(
    scoring: Scoring, reviews: Iterable[ReviewRow], results: ScoreResults
) -> ReviewerRange | None:
    """A verdict falls with anyone who reviewed its item, as it does after an exclusion."""
    scored = [unit for unit in scoring.units if unit.has_score]
    names, to_number = scoring.names, number_for(scoring.question)
    took_part = defaultdict(set)
    for review in reviews:
        if review.purpose != "repeat":
            took_part[review.item].add(review.reviewer)
    raters, changed, to = [], [], []
    for index, unit in enumerate(scored):
        for rater in unit.first if unit.adjudicated_value is None else took_part[unit.item.item]:
            raters.append(rater)
            changed.append(index)
            to.append(mean_rating([v for r, v in unit.first.items() if r != rater], to_number))
    if len(set(raters)) < 2:
        return None
    answer, cell, cells = nesting(scored, scoring.systems)
    present, system = np.unique(cells % len(names), return_inverse=True)
    values, _ = unit_scores(scored, to_number)
    table = _means_without(
        values, [answer, cell, system], numbered(raters), np.array(changed), np.array(to)
    )
    own = {row.name: row.score.value for row in results.systems if row.score.value is not None}
    sign = {"high": 1, "low": -1, None: 0}[results.favourable]
    return _summary(table, own, [names[index] for index in present], sign)


def _summary(
    table: Floats, own: dict[str, float], names: Sequence[str], sign: int, regularised: int = 0
) -> ReviewerRange | None:
    """`own` has the leading system first. `sign` is 1 if high is good, −1 if low, else 0."""
    if not own:
        return None
    table = table[:, [names.index(name) for name in own]]
    rows = []
    for (name, value), column in zip(own.items(), table.T, strict=True):
        defined = column[np.isfinite(column)]
        span = (float(defined.min()), float(defined.max())) if len(defined) else None
        rows.append(SystemRange(name, value, span, len(column) - len(defined)))
    overtaken = (sign * (table - table[:, :1]) > NEGLIGIBLE).any(axis=1)
    return ReviewerRange(len(table), tuple(rows), int(overtaken.sum()), regularised)


def _means_without(
    values: Floats, parents: Sequence[Indices], rater: Indices, changed: Indices, to: Floats
) -> Floats:
    """Raters × the last level's means, where each of `parents` groups the level before it.

    Each rater is left out in turn, touching only what that rater changes.
    Without `rater[i]`, `values[changed[i]]` becomes `to[i]`, or is gone if that is NaN.
    """
    raters = int(rater.max()) + 1
    for parent in parents:
        sums, counts = np.bincount(parent, values), np.bincount(parent)
        touched, slot = np.unique(rater * len(sums) + parent[changed], return_inverse=True)
        shift = np.bincount(slot, np.nan_to_num(to) - values[changed])
        gone = np.bincount(slot, np.isnan(to))
        rater, changed = np.divmod(touched, len(sums))
        to = divide(
            (sums[changed] + shift).astype(np.float64), (counts[changed] - gone).astype(np.float64)
        )
        values = sums / counts
    table = np.tile(values, (raters, 1))
    table[rater, changed] = to
    return table
