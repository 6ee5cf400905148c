"""Votes head to head, whether position and length swayed them, and a ranking allowing for that."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from adjudication.document.counts import traced
from adjudication.report.results.ballots import Ballots
from adjudication.report.results.preferences import PreferenceResults
from adjudication.report.results.ranks import Results, SystemResult, comparison, rank_family
from adjudication.stats.adjusted import AdjustedFit, fit_adjusted
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import proportions
from adjudication.stats.votes import Votes, relative_difference

_COLUMNS_A_PAGE = 6


@dataclass(frozen=True)
class Meeting:
    share: Estimate  # of the votes, won by the row; a tie is half
    won: int
    tied: int
    lost: int


_Meetings = tuple[Meeting | None, ...]  # None where they never met


@dataclass(frozen=True)
class MatrixBlock:
    """Every system against a few, so that any number of systems fits a page."""

    opponents: tuple[str, ...]
    rows: tuple[tuple[str, _Meetings], ...]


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


def win_matrix(
    votes: Votes, names: Sequence[str], order: Sequence[str], seed: int
) -> tuple[MatrixBlock, ...]:
    wins, ties = votes.tally(votes.case)
    won, tied = wins.sum(axis=0), ties.sum(axis=0)
    i, j = np.nonzero(won + won.T + tied)
    ahead, level, behind = wins[:, i, j], ties[:, i, j], wins[:, j, i]
    shares = proportions(ahead + level / 2, ahead + level + behind, seed)
    met = {
        (names[a], names[b]): Meeting(share, int(won[a, b]), int(tied[a, b]), int(won[b, a]))
        for a, b, share in zip(i.tolist(), j.tolist(), shares, strict=True)
    }
    blocks = (order[start:][:_COLUMNS_A_PAGE] for start in range(0, len(order), _COLUMNS_A_PAGE))
    return tuple(
        MatrixBlock(
            tuple(block),
            tuple((name, tuple(met.get((name, other)) for other in block)) for name in order),
        )
        for block in blocks
    )


def with_cases(matrix: Sequence[MatrixBlock], ballots: Ballots) -> tuple[MatrixBlock, ...]:
    def row(name: str, rivals: Sequence[str], met: Sequence[Meeting | None]) -> _Meetings:
        return tuple(
            meeting
            and traced(
                meeting,
                won=ballots.cases(name, 1, rival),
                tied=ballots.cases(name, 0.5, rival),
                lost=ballots.cases(name, 0, rival),
            )
            for rival, meeting in zip(rivals, met, strict=True)
        )

    return tuple(
        replace(block, rows=tuple((n, row(n, block.opponents, met)) for n, met in block.rows))
        for block in matrix
    )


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
    is_tested = plain.ranked_by == "tests"
    ranked = rank_family([unranked], size=plain.family_size)[0] if is_tested else unranked
    return tuple(
        AdjustedSystem(row.name, row.strength, row.rank, fit.strengths[number[row.name]], new.rank)
        for row, new in zip(rows, ranked.systems, strict=True)
    )


def _excludes_zero(term: Estimate | None) -> bool:
    return term is not None and term.ci is not None and term.ci[0] * term.ci[1] > 0
