"""How each system did against each other one, head to head."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from adjudication.stats.estimate import Estimate
from adjudication.stats.means import proportions
from adjudication.stats.votes import Votes

_COLUMNS_A_PAGE = 6


@dataclass(frozen=True)
class Meeting:
    share: Estimate  # of the votes, won by the row; a tie is half
    won: int
    tied: int
    lost: int


@dataclass(frozen=True)
class MatrixBlock:
    """Every system against a few, so that any number of systems fits a page."""

    opponents: tuple[str, ...]
    rows: tuple[tuple[str, tuple[Meeting | None, ...]], ...]  # None where they never met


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
