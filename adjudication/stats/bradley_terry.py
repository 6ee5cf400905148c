"""Bradley-Terry strengths from win matrices.

`wins[i, j]` counts the votes for system i over system j; a tie adds a half each way.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.bootstrap import percentile_estimate, resample
from adjudication.stats.differences import Difference, bootstrap_differences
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
    return _fit(wins, compared, start=np.zeros(wins.shape[-1]))[0]


def _fit(
    wins: Floats, compared: NDArray[np.bool_], start: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """`strengths`, and which matrices are separated."""
    connected = is_connected(wins)
    separated = connected & ~_is_strongly_connected(wins)
    if separated.any():
        wins = wins + separated[:, None, None] * (compared / 2)
    result = np.full(wins.shape[:2], np.nan)
    result[connected] = _maximise_likelihood(wins[connected], start)
    return result, separated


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
        lambda sums: np.column_stack(_fit(sums, compared, start=values)),
        seed,
    )
    replicates, separated = drawn[:, :-1], drawn[:, -1]
    # A system that won the only three cases that it is in wins in every replicate too.
    own_cases = (wins_by_case.any(axis=1) | wins_by_case.any(axis=2)).sum(axis=0)
    decided = (wins_by_case != wins_by_case.swapaxes(1, 2)).any(axis=2).sum(axis=0)
    estimates, differences = without_sweeps(
        wins[0],
        [percentile_estimate(values[i], replicates[:, i], n) for i, n in enumerate(own_cases)],
        bootstrap_differences(values, replicates, cases, own_cases, decided),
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


def _maximise_likelihood(wins: Floats, start: Floats) -> Floats:
    """Newton's method on a stack of strongly connected win matrices at once."""
    result = np.full(wins.shape[:2], np.nan)
    active, diagonal = np.arange(len(wins)), np.arange(len(start))
    votes, won = wins + wins.swapaxes(1, 2), wins.sum(axis=2)
    theta = np.tile(start, (len(wins), 1))
    for _ in range(_MAXIMUM_STEPS):
        worth = np.exp(theta)
        p = worth[:, :, None] / (worth[:, :, None] + worth[:, None, :])
        expected = votes * p
        gradient = won - np.einsum("rij->ri", expected)
        variance = expected * p.swapaxes(1, 2)
        # Adding a constant makes the matrix invertible and keeps the strengths' sum at zero.
        information = 1 - variance
        information[:, diagonal, diagonal] += np.einsum("rij->ri", variance)
        step = np.linalg.solve(information, gradient[:, :, None])[:, :, 0]
        size = np.abs(step).max(axis=1)
        theta += step / np.maximum(size, 1)[:, None]  # a full step can overshoot on lopsided votes
        if (done := size < _TOLERANCE).any():
            result[active[done]] = theta[done]
            active, theta, votes, won = active[~done], theta[~done], votes[~done], won[~done]
        if not len(active):
            break
    return result


def is_connected(wins: Floats) -> NDArray[np.bool_]:
    return np.asarray(_reachable(wins + wins.swapaxes(-2, -1) > 0).all(axis=-1))


def is_separated(wins: Floats) -> NDArray[np.bool_]:
    """Connected, but some set of systems never lost to or tied with the rest."""
    return np.asarray(is_connected(wins) & ~_is_strongly_connected(wins))


def _is_strongly_connected(wins: Floats) -> NDArray[np.bool_]:
    beat = wins > 0
    return np.asarray((_reachable(beat) & _reachable(beat.swapaxes(-2, -1))).all(axis=-1))


def _reachable(edges: NDArray[np.bool_], start: int = 0) -> NDArray[np.bool_]:
    reached = np.zeros(edges.shape[:-1], dtype=np.bool_)
    reached[..., start] = True
    links = edges.astype(np.float32)  # Only floats have a fast matrix product.
    while True:
        further = reached | ((reached[..., None, :] @ links)[..., 0, :] > 0)
        if (further == reached).all():
            return reached
        reached = further
