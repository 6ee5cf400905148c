"""Bradley-Terry strengths from win matrices.

`wins[i, j]` counts the votes for system i over system j; a tie adds a half each way.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from adjudication.stats.bootstrap import around_value, percentile_estimate, resample, virtual_chance
from adjudication.stats.differences import Difference
from adjudication.stats.estimate import Estimate, Floats, undefined
from adjudication.stats.score_test import Scores, levelled, newton_step, score_tests

_MAXIMUM_STEPS = 200
_TOLERANCE = 1e-5  # of the last step; Newton's method leaves an error of about its square
_LEAST_VIRTUAL_WIN = 1e-6


@dataclass(frozen=True)
class Component:
    """Systems linked by votes. Strengths can be compared only within one component."""

    systems: tuple[int, ...]
    strengths: tuple[Estimate, ...]  # on the log scale, summing to zero
    differences: dict[tuple[int, int], Difference]  # of each ordered pair: first minus second
    cases: int
    regularised: bool  # the votes are separated, so each compared pair got one virtual tie
    regularised_replicates: int  # that were separated; if any was, all got virtual wins


def fit_components(wins: Floats, ties: Floats, seed: int) -> list[Component]:
    """Fit the cases' tallies of `Votes`. Systems without votes are in no component."""
    met = wins.sum(axis=0) + ties.sum(axis=0)
    compared = met + met.T > 0
    remaining = compared.any(axis=0)
    components = []
    while remaining.any():
        members = reachable(compared, start=int(remaining.argmax()))
        remaining &= ~members
        own = (wins[:, members] + ties[:, members]).any(axis=(1, 2))
        within = np.ix_(own, members, members)
        systems = tuple(int(system) for system in np.flatnonzero(members))
        components.append(_fit_component(systems, wins[within], ties[within], seed))
    return components


def strengths(wins: Floats, compared: NDArray[np.bool_]) -> Floats:
    """Strengths for each of a stack of win matrices; NaN for one that is disconnected.

    A separated matrix has no finite estimate, and gets one virtual tie for each `compared` pair.
    """
    return _fit(wins, is_separated(wins)[:, None, None] * (compared / 2), np.zeros(wins.shape[-1]))


def virtual_wins(votes_a_case: Floats, seed: int) -> Callable[[int], Floats]:
    """Draws what to add to so many replicates: a part of a case each way, for each compared pair.

    A system that lost no case loses none in a replicate, where a fixed tie would make that look
    certain. Each system gets half a case of wins in all, as in Jeffreys' interval for a share.
    """
    chance, shape = virtual_chance(seed), 0.5 / (len(votes_a_case) - 1)

    def draw(replicates: int) -> Floats:
        drawn = chance.gamma(shape, size=(replicates, *votes_a_case.shape))
        return np.maximum(drawn, _LEAST_VIRTUAL_WIN) * votes_a_case

    return draw


def separated_when_level(wins: Floats, contrasts: Floats) -> NDArray[np.bool_]:
    """Holding two systems level links them as a tie would."""
    return is_separated(wins + np.abs(contrasts[:, :, None] * contrasts[:, None, :]))


def describe_strengths(
    values: Floats,
    replicates: Floats,
    scores: Scores,
    took_part: NDArray[np.bool_],
    untied: NDArray[np.bool_],
) -> tuple[list[Estimate], dict[tuple[int, int], Difference]]:
    """The strengths, and their differences. The last two are cases × systems."""
    own = took_part.sum(axis=0)

    def estimate(value: float, drawn: Floats, cases: int) -> Estimate:
        return around_value(percentile_estimate(value, drawn, cases))

    def difference(i: int, j: int) -> Estimate:
        drawn = replicates[:, i] - replicates[:, j]
        return estimate(values[i] - values[j], drawn, min(own[i], own[j]))

    each = [estimate(values[i], replicates[:, i], cases) for i, cases in enumerate(own)]
    return each, score_tests(scores, difference, took_part, untied)


def _fit(wins: Floats, added: Floats | float, start: Floats) -> Floats:
    connected = is_connected(wins)
    result = np.full(wins.shape[:2], np.nan)
    result[connected] = _maximise_likelihood((wins + added)[connected], start)
    return result


def _fit_component(systems: tuple[int, ...], untied: Floats, ties: Floats, seed: int) -> Component:
    by_case, cases = untied + ties / 2, len(untied)
    wins = by_case.sum(axis=0)
    met = by_case + by_case.swapaxes(1, 2) > 0
    values = strengths(wins[None], wins + wins.T > 0)[0]
    regularised = bool(is_separated(wins))
    if np.isnan(values).any():
        failed = (undefined("not_converged"),) * len(systems)
        return Component(systems, failed, {}, cases, regularised, 0)

    separated = int(resample(by_case, lambda sums: is_separated(sums).astype(float), seed).sum())
    virtual = virtual_wins((wins + wins.T) / np.maximum(met.sum(axis=0), 1), seed)
    replicates = resample(
        by_case, lambda sums: _fit(sums, virtual(len(sums)) if separated else 0, values), seed
    )
    estimates, differences = describe_strengths(
        values,
        replicates,
        partial(_scores, by_case, untied.sum(axis=0), values),
        took_part=met.sum(axis=2) > 0,
        untied=untied.sum(axis=1) + untied.sum(axis=2) > 0,
    )
    return Component(
        systems=systems,
        strengths=tuple(estimates),
        differences={(systems[i], systems[j]): found for (i, j), found in differences.items()},
        cases=cases,
        regularised=regularised,
        regularised_replicates=separated,
    )


def _scores(
    by_case: Floats, untied: Floats, start: Floats, contrasts: Floats
) -> tuple[Floats, Floats]:
    wins = by_case.sum(axis=0)
    votes = wins + wins.T
    added = separated_when_level(wins, contrasts)[:, None, None] * ((votes > 0) / 2)
    p = _chances(_maximise_likelihood(wins + added, levelled(start, contrasts), contrasts))
    upset = p.swapaxes(1, 2)
    h = newton_step(_information(votes * p * upset), contrasts)
    lead = h[:, :, None] - h[:, None, :]
    won = wins > 0
    scores = by_case[:, won] @ (upset * lead)[:, won].T
    return scores, (untied * p * upset * lead**2).sum(axis=(1, 2))


def _maximise_likelihood(wins: Floats, start: Floats, level: Floats | None = None) -> Floats:
    """Newton's method on a stack of win matrices at once, each of which has a finite maximum."""
    result = np.full(wins.shape[:2], np.nan)
    active = np.arange(len(wins))
    theta = start + np.zeros_like(result)
    for _ in range(_MAXIMUM_STEPS):
        if not len(active):
            break
        p = _chances(theta)
        # Not wins minus those expected, whose rounding error would swamp a tiny virtual win.
        surprise = wins * p.swapaxes(1, 2)
        gradient = np.einsum("rij->ri", surprise - surprise.swapaxes(1, 2))
        variance = surprise * p
        information = _information(variance + variance.swapaxes(1, 2))
        step = newton_step(information, gradient, None if level is None else level[active])
        size = np.abs(step).max(axis=1)
        theta += step / np.maximum(size, 1)[:, None]  # a full step can overshoot on lopsided votes
        if (done := size < _TOLERANCE).any():
            result[active[done]] = theta[done]
            active, theta, wins = active[~done], theta[~done], wins[~done]
    return result


def _chances(theta: Floats) -> Floats:
    worth = np.exp(theta)
    return np.asarray(worth[:, :, None] / (worth[:, :, None] + worth[:, None, :]))


def _information(variance: Floats) -> Floats:
    """Adding a constant makes the matrix invertible and keeps the strengths' sum at zero."""
    information, diagonal = 1 - variance, np.arange(variance.shape[1])
    information[:, diagonal, diagonal] += np.einsum("rij->ri", variance)
    return information


def is_connected(wins: Floats) -> NDArray[np.bool_]:
    return np.asarray(reachable(wins + wins.swapaxes(-2, -1) > 0).all(axis=-1))


def is_separated(wins: Floats) -> NDArray[np.bool_]:
    """Connected, but some set of systems never lost to or tied with the rest."""
    both_ways = reachable(wins > 0) & reachable(wins.swapaxes(-2, -1) > 0)
    return np.asarray(is_connected(wins) & ~both_ways.all(axis=-1))


def reachable(edges: NDArray[np.bool_], start: int = 0) -> NDArray[np.bool_]:
    reached = np.zeros(edges.shape[:-1], dtype=np.bool_)
    reached[..., start] = True
    links = edges.astype(np.float32)  # Only floats have a fast matrix product.
    while True:
        further = reached | ((reached[..., None, :] @ links)[..., 0, :] > 0)
        if (further == reached).all():
            return reached
        reached = further
