"""Pairwise votes as columns, and the win matrices that they add up to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.estimate import Floats, divide
from adjudication.stats.ratings import Indices


@dataclass(frozen=True)
class Votes:
    """One entry a vote, between two different systems. Indices count from 0 without gaps."""

    systems: int  # including any that have no vote
    case: Indices
    rater: Indices
    a: Indices  # the system shown first
    b: Indices
    points: Floats  # a's: 1, 0, or a half for a tie
    sided: NDArray[np.bool_]  # whether the order shown is known
    lengths: Floats | None = None  # votes × 2: of a's answer and of b's

    @property
    def cases(self) -> int:
        return int(self.case.max(initial=-1)) + 1

    def tally(self, by: Indices) -> tuple[Floats, Floats]:
        """Wins of row over column, and ties both ways, for each case or each rater."""
        wins, ties = np.zeros((2, by.max(initial=-1) + 1, self.systems, self.systems))
        for one, other, all_points in ((self.a, self.b, 1), (self.b, self.a, 0)):
            np.add.at(wins, (by, one, other), self.points == all_points)
            np.add.at(ties, (by, one, other), self.points == 0.5)
        return wins, ties


def relative_difference(pairs: Floats) -> Floats:
    """(a − b) / (a + b) for each row, and 0 where both are 0."""
    return np.nan_to_num(divide(pairs[:, 0] - pairs[:, 1], pairs.sum(axis=1)))


def numbered(labels: list[str]) -> Indices:
    """In the order of the labels, so that a seed draws the same cases whatever the rows' order."""
    number = {label: index for index, label in enumerate(sorted(set(labels)))}
    return np.fromiter(map(number.__getitem__, labels), np.intp, len(labels))
