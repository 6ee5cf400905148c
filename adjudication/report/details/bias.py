"""Whether position and length swayed the votes, and the ranking that allows for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results, SystemResult, comparison, rank_family
from adjudication.stats.adjusted import AdjustedFit, fit_adjusted
from adjudication.stats.estimate import Estimate
from adjudication.stats.votes import Votes, relative_difference


@dataclass(frozen=True)
class AdjustedSystem:
    name: str
    plain: Estimate
    plain_rank: tuple[int, int] | None
    strength: Estimate
    rank: tuple[int, int] | None


@dataclass(frozen=True)
class Bias:
    # Log-odds of winning. None where the votes cannot tell it apart from the systems.
    position: Estimate | None  # for the answer shown first, from the position model
    length: Estimate | None  # for a unit of (a − b) / (a + b), from the style model
    position_shown: bool  # The interval excludes 0.
    length_shown: bool
    has_lengths: bool
    systems: tuple[AdjustedSystem, ...]  # under the fullest model; empty if it has no fit
    order_changes: bool
    regularised: bool
    one_step: bool


def describe_bias(votes: Votes, names: Sequence[str], plain: PreferenceResults, seed: int) -> Bias:
    terms = {"position": votes.sided.astype(np.float64)}
    fullest = by_position = fit_adjusted(votes, terms, seed)
    if votes.lengths is not None and np.ptp(z := relative_difference(votes.lengths)):
        fullest = fit_adjusted(votes, terms | {"length": z}, seed)
    position, length = by_position.terms.get("position"), fullest.terms.get("length")
    systems = _adjusted(fullest, names, plain) if fullest.strengths and fullest.terms else ()
    return Bias(
        position=position,
        length=length,
        position_shown=_excludes_zero(position),
        length_shown=_excludes_zero(length),
        has_lengths=votes.lengths is not None,
        systems=systems,
        order_changes=any(
            (later.strength.value or 0) > (earlier.strength.value or 0) + 1e-6
            for earlier, later in combinations(systems, 2)
        ),
        regularised=fullest.regularised,
        one_step=fullest.one_step or by_position.one_step,
    )


def _adjusted(
    fit: AdjustedFit, names: Sequence[str], plain: PreferenceResults
) -> tuple[AdjustedSystem, ...]:
    number = {name: index for index, name in enumerate(names)}
    rows = [row for row in plain.systems if row.cases]
    unranked = Results(
        systems=tuple(SystemResult(name=row.name, cases=row.cases) for row in rows),
        comparisons=tuple(
            comparison(a.name, b.name, fit.differences[number[a.name], number[b.name]])
            for a, b in combinations(rows, 2)
        ),
        favourable=plain.favourable,
        cases=plain.cases,
        late=plain.late,
    )
    # The same correction as the plain ranks had, or the two could differ for that reason alone.
    ranked = rank_family([unranked], size=plain.family_size)[0]
    return tuple(
        AdjustedSystem(row.name, row.strength, row.rank, fit.strengths[number[row.name]], new.rank)
        for row, new in zip(rows, ranked.systems, strict=True)
    )


def _excludes_zero(term: Estimate | None) -> bool:
    return term is not None and term.ci is not None and term.ci[0] * term.ci[1] > 0
