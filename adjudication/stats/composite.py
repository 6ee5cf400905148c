"""A weighted score, and how much its ranking owes to the weights."""

from dataclasses import dataclass

import numpy as np

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, divide, undefined

DRAWS = 2000
_CONCENTRATION = 20


@dataclass(frozen=True)
class Standing:
    """One system's place under other weights. None of it is a confidence statement."""

    rank: int  # under the declared weights; equal scores share the better rank
    varied: tuple[int, int]  # with each weight in turn halved or raised by half
    equal: int
    drawn: tuple[int, int]  # under the random weights
    first_share: float  # of the random weights; a shared first place is split


def weighted_scores(scores: Floats, weights: Floats, seed: int) -> list[Estimate]:
    """From cases × systems × components, in which NaN marks what was not rated."""
    rated = np.isfinite(scores)
    per_case = np.stack([np.nan_to_num(scores), rated], axis=1)

    def score(sums: Floats) -> Floats:
        return np.asarray(divide(sums[:, 0], sums[:, 1]) @ (weights / weights.sum()))

    values = score(per_case.sum(axis=0, keepdims=True))[0]
    if np.isnan(values).all():
        return [undefined("empty_denominator")] * len(values)
    replicates = resample(per_case, score, seed)
    return [
        percentile_estimate(values[system], replicates[:, system], cases)
        if cases
        else undefined("empty_denominator")
        for system, cases in enumerate(rated.sum(axis=0).min(axis=1))
    ]


def standings(components: Floats, weights: Floats, seed: int) -> list[Standing]:
    """For each row of systems × components, under positive weights."""
    weights = weights / weights.sum()
    each = np.eye(len(weights))
    declared, equal = _ranks(components, np.array([weights, np.ones(len(weights))]))
    varied = _ranks(components, weights * np.vstack([1 - each / 2, 1 + each / 2]))
    generator = np.random.default_rng(seed)
    drawn = _ranks(components, generator.dirichlet(_CONCENTRATION * weights, DRAWS))
    first = ((drawn == 1) / (drawn == 1).sum(axis=1, keepdims=True)).mean(axis=0)
    return [
        Standing(
            rank=int(declared[i]),
            varied=(int(varied[:, i].min()), int(varied[:, i].max())),
            equal=int(equal[i]),
            drawn=(int(drawn[:, i].min()), int(drawn[:, i].max())),
            first_share=float(first[i]),
        )
        for i in range(len(components))
    ]


def _ranks(components: Floats, weights: Floats) -> Floats:
    scores = weights / weights.sum(axis=1, keepdims=True) @ components.T
    return np.asarray(1 + (scores[:, None, :] > scores[:, :, None] + NEGLIGIBLE).sum(axis=2))
