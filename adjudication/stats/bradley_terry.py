"""Bradley-Terry strengths from win matrices.

`wins[i, j]` counts the votes for system i over system j; a tie adds a half each way.
"""

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.differences import Difference, bootstrap_t
from adjudication.stats.estimate import Estimate, Floats, undefined

_MAXIMUM_STEPS = 200
_TOLERANCE = 1e-6  # of the last step; Newton's method leaves an error of about its square


@dataclass(frozen=True)
class Component:
    """Systems linked by votes. Strengths can be compared only within one component."""

    systems: tuple[int, ...]
    strengths: tuple[Estimate, ...]  # on the log scale, summing to zero
    differences: dict[
        tuple[int, int], Difference
    ]  # for each ordered pair, the first minus the second
    cases: int
    regularised: bool  # the votes are separated, so each compared pair got one virtual tie
    regularised_replicates: int


def fit_components(wins_by_case: Floats, seed: int) -> list[Component]:
    """Fit a cases × systems × systems array. Systems without votes are in no component."""
    wins = wins_by_case.sum(axis=0)
    compared = wins + wins.T > 0
    remaining = compared.any(axis=0)
    components = []
    while remaining.any():
        members = _reachable(compared, start=int(remaining.argmax()))
        remaining &= ~members
        within = wins_by_case[:, members][:, :, members]
        systems = tuple(int(system) for system in np.flatnonzero(members))
        components.append(_fit_component(systems, within[within.any(axis=(1, 2))], seed))
    return components


def strengths(wins: Floats, compared: NDArray[np.bool_]) -> Floats:
    """Strengths for each of a stack of win matrices; NaN for one that is disconnected.

    A separated matrix has no finite estimate, and gets one virtual tie for each `compared` pair.
    """
    connected = is_connected(wins)
    virtual_ties = is_separated(wins)[:, None, None] * compared / 2
    result = np.full(wins.shape[:2], np.nan)
    result[connected] = _maximise_likelihood((wins + virtual_ties)[connected])
    return result


def _fit_component(systems: tuple[int, ...], wins_by_case: Floats, seed: int) -> Component:
    cases = len(wins_by_case)
    wins = wins_by_case.sum(axis=0, keepdims=True)
    compared = wins[0] + wins[0].T > 0
    values = strengths(wins, compared)[0]
    regularised = bool(is_separated(wins)[0])
    if np.isnan(values).any():
        failed = (undefined("not_converged"),) * len(systems)
        return Component(systems, failed, {}, cases, regularised, 0)

    drawn = resample(
        wins_by_case,
        lambda sums: np.column_stack([strengths(sums, compared), is_separated(sums)]),
        seed,
    )
    replicates, separated = drawn[:, :-1], drawn[:, -1]
    # A system that won the only three cases that it is in wins in every replicate too.
    own_cases = (wins_by_case.any(axis=1) | wins_by_case.any(axis=2)).sum(axis=0)
    estimates, differences = without_sweeps(
        wins[0],
        [percentile_estimate(values[i], replicates[:, i], n) for i, n in enumerate(own_cases)],
        {
            (i, j): bootstrap_t(
                values[i] - values[j],
                replicates[:, i] - replicates[:, j],
                cases,
                own_cases[[i, j]].min(),
            )
            for i, j in permutations(range(len(systems)), 2)
        },
    )
    return Component(
        systems=systems,
        strengths=tuple(estimates),
        differences={(systems[i], systems[j]): found for (i, j), found in differences.items()},
        cases=cases,
        regularised=regularised,
        regularised_replicates=int(separated.sum()),
    )


def without_sweeps(
    wins: Floats, estimates: list[Estimate], differences: dict[tuple[int, int], Difference]
) -> tuple[list[Estimate], dict[tuple[int, int], Difference]]:
    """Withdraw the intervals and tests of a system that won every vote.

    It does so in every replicate, so its spread shows only how many votes each one drew.
    """
    swept = wins.sum(axis=0) == 0
    if len(wins) == 2:
        swept[:] = swept.any()  # Each strength is the other's mirror image.

    def bare(estimate: Estimate) -> Estimate:
        return Estimate(estimate.value, ci_reason="rare_event") if estimate.ci else estimate

    return (
        [bare(estimate) if swept[i] else estimate for i, estimate in enumerate(estimates)],
        {
            (i, j): replace(found, estimate=bare(found.estimate), p=None)
            if swept[i] or swept[j]
            else found
            for (i, j), found in differences.items()
        },
    )


def _maximise_likelihood(wins: Floats) -> Floats:
    """Newton's method on a stack of strongly connected win matrices at once."""
    systems = wins.shape[-1]
    votes = wins + wins.swapaxes(1, 2)
    theta = np.zeros(wins.shape[:2])
    for _ in range(_MAXIMUM_STEPS):
        p = (1 + np.tanh((theta[:, :, None] - theta[:, None, :]) / 2)) / 2
        gradient = (wins - votes * p).sum(axis=2)
        variance = votes * p * (1 - p)
        information = np.eye(systems) * variance.sum(axis=2, keepdims=True) - variance
        # Adding a constant makes the matrix invertible and keeps the strengths' sum at zero.
        step = np.linalg.solve(information + 1, gradient[:, :, None])[:, :, 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        theta += step / np.maximum(size, 1)  # a full step can overshoot on lopsided votes
        if (size < _TOLERANCE).all():
            break
    return np.where(size < _TOLERANCE, theta, np.nan)


def is_connected(wins: Floats) -> NDArray[np.bool_]:
    return np.asarray(_reachable(wins + wins.swapaxes(-2, -1) > 0).all(axis=-1))


def is_separated(wins: Floats) -> NDArray[np.bool_]:
    """Connected, but some set of systems never lost to or tied with the rest."""
    beat = wins > 0
    strongly_connected = (_reachable(beat) & _reachable(beat.swapaxes(-2, -1))).all(axis=-1)
    return np.asarray(is_connected(wins) & ~strongly_connected)


def _reachable(edges: NDArray[np.bool_], start: int = 0) -> NDArray[np.bool_]:
    reached = np.zeros(edges.shape[:-1], dtype=np.bool_)
    reached[..., start] = True
    while True:
        further = reached | (reached[..., :, None] & edges).any(axis=-2)
        if (further == reached).all():
            return reached
        reached = further
