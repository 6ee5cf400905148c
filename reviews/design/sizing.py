"""How large a study with an aim must be, and what it will take, from simulations of it."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from math import ceil, comb, sqrt

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import bdtr, ndtr, ndtri

from reviews.design.deciding import Array, has_met_its_aim
from reviews.design.simulation import Simulated, Source, items_reviewed, simulate
from reviews.design.terms import (
    ALPHA,
    LEAST_AT_A_LOOK,
    POWER,
    Aim,
    Design,
    Forecast,
    all_matchings,
)

_SIMULATED_CASES = 150  # A larger study is simulated as this many, with less noise in each.
_SIMULATED_PAIRS = 1_200_000  # of cases and systems, in all the studies of one simulation
_OF_THE_ANSWER = 0.55  # the share of a rating's variance that a second reviewer does not lessen
_DISPUTED = 0.4  # of the items with two reviews
_FLAGGED = 0.03  # of the items, where the form asks about harm


@dataclass(frozen=True)
class Wishes:
    """A case here is a whole group."""

    aim: Aim
    systems: int
    cases_on_hand: int
    pairwise: bool
    votes: bool
    span: float
    sd: float  # of the difference between two systems' ratings on one case, or of one vote
    difference: float  # to be found; for non-inferiority, the margin
    minutes: float  # of a review
    max_cases: int | None = None
    hours: float | None = None
    tolerance: float | None = None
    cases_a_group: float = 1
    repeat_share: float = 0
    disputable: bool = False
    asks_about_harm: bool = False
    # Of a round.
    changed: float | None = None
    watched: int = 0  # cases


@lru_cache(maxsize=32)
def size_study(wishes: Wishes) -> tuple[Design, Forecast]:
    design = _within_hours(wishes) if wishes.hours else _for_the_difference(wishes)
    found = _least(lambda size: _power(wishes, design, size), wishes.difference, wishes.span)
    systems_in = _simulated(wishes, design, found or wishes.difference).systems_in
    items = items_reviewed(design, systems_in, wishes.cases_a_group)
    in_full = comb(wishes.systems, 2) if wishes.pairwise else wishes.systems
    in_full *= round(wishes.cases_on_hand * wishes.cases_a_group)
    expected = float(np.mean(_reviews(wishes, *items)))
    going_on = (systems_in > 0).mean(axis=0)
    cases = going_on @ np.diff((0, *design.steps)) * wishes.cases_a_group
    return design, Forecast(
        difference=round(found, 4),
        wanted=wishes.difference,
        power=round(_power(wishes, design, wishes.difference), 3),
        expected_reviews=round(expected),
        most_reviews=round(_most_reviews(wishes, design)),
        reviews_in_full=round(2 * in_full * (1 + wishes.repeat_share)),
        cases_on_hand=wishes.cases_on_hand,
        reviews_an_item=round(expected / float(cases) / design.items_a_case(design.systems), 3),
        minutes=wishes.minutes,
        going_on=tuple(going_on.round(3).tolist()),
    )


def floor_cases(tolerance: float, on_hand: int) -> int:
    """So many that a system with a fifth of the tolerated harm passes with the usual power."""
    for allowed in count():
        sizes = np.arange(allowed + 1, on_hand + 1)
        if not (enough := sizes[bdtr(allowed, sizes, tolerance) <= ALPHA]).size:
            break
        if bdtr(allowed, enough[0], tolerance / 5) >= POWER:
            return int(enough[0])
    return on_hand


def least_hours(wishes: Wishes) -> float:
    """Of the smallest study that there can be, if it runs to its end."""
    design = _largest(wishes)[0]
    smallest = replace(design, cases=min(LEAST_AT_A_LOOK, design.cases))
    return round(_most_reviews(wishes, smallest) * wishes.minutes / 60, 6)


def is_limited_by_hours(wishes: Wishes, design: Design) -> bool:
    return bool(wishes.hours) and design != _largest(wishes)[-1]


def _largest(wishes: Wishes) -> list[Design]:
    """On all the cases that may be used, with ever more matchings."""
    largest = Design(
        wishes.aim,
        wishes.systems,
        cases=min(wishes.max_cases or wishes.cases_on_hand, wishes.cases_on_hand),
        floor_cases=floor_cases(wishes.tolerance, wishes.cases_on_hand) if wishes.tolerance else 0,
        margin=wishes.difference * (wishes.aim == "non-inferior"),
        span=wishes.span,
        changed=wishes.changed,
    )
    # A single matching would keep the odd system out of some of the floor's cases.
    least = 1 + (wishes.systems % 2 and bool(wishes.tolerance))
    matchings = range(least, all_matchings(wishes.systems) + 1) if wishes.pairwise else [0]
    return [replace(largest, matchings=number) for number in matchings]


def _for_the_difference(wishes: Wishes) -> Design:
    designs = _largest(wishes)
    design = designs[_first(len(designs), lambda n: _has_power(wishes, designs[n]))]
    if wishes.max_cases or design.cases <= LEAST_AT_A_LOOK:
        return design

    def power(root: float) -> float:
        return _power(wishes, replace(design, cases=max(ceil(root**2), 2)), wishes.difference)

    needed = ceil(_least(power, sqrt(min(design.cases, 200)), sqrt(design.cases)) ** 2)
    return replace(design, cases=min(max(needed or design.cases, LEAST_AT_A_LOOK), design.cases))


def _within_hours(wishes: Wishes) -> Design:
    """More cases come before more matchings."""

    def is_too_dear(design: Design) -> bool:
        return _most_reviews(wishes, design) * wishes.minutes > 60 * (wishes.hours or 0)

    designs = _largest(wishes)
    design = designs[_first(len(designs), lambda n: is_too_dear(designs[n]))]
    least = min(LEAST_AT_A_LOOK, design.cases)
    sizes = range(design.cases, least - 1, -1)
    cases = sizes[_first(len(sizes), lambda n: not is_too_dear(replace(design, cases=sizes[n])))]
    fewer = designs[max(designs.index(design) - 1, 0)]
    is_less = fewer != design and cases * design.matchings <= design.cases * fewer.matchings
    return fewer if is_less else replace(design, cases=cases)


def _first(length: int, holds: Callable[[int], bool]) -> int:
    """The first place from which it holds, or else the last."""
    return bisect_left(range(length - 1), True, key=holds)


def _has_power(wishes: Wishes, design: Design) -> bool:
    return _power(wishes, design, wishes.difference) >= POWER


def _least(power: Callable[[float], float], guess: float, most: float) -> float:
    """Where a rising power reaches the usual one, or 0 if it never does.

    Its probit is nearly a line that starts far below zero, so a few steps along that come close.
    """
    for _ in range(4):
        if (found := power(guess)) < POWER and guess >= most:
            return 0
        step = (3 + ndtri(POWER)) / (3 + ndtri(min(max(found, 0.02), 0.998)))
        guess = min(guess * float(step), most)
        if abs(found - POWER) < 0.02:
            break
    return guess


def _power(wishes: Wishes, design: Design, difference: float) -> float:
    standing = _simulated(wishes, design, difference).standing
    right = standing.unbeaten[:, 0] if design.aim == "best" else (standing.decided > 0).all(axis=1)
    return float((has_met_its_aim(design, standing) & right).mean())


@lru_cache(maxsize=8)
def _simulated(wishes: Wishes, design: Design, difference: float) -> Simulated:
    """The leader is that far ahead of all the others, or for a ranking, each of the next."""
    shrink = max(design.cases / _SIMULATED_CASES, 1)
    difference = min(difference * sqrt(shrink), 0.98 * wishes.span)
    small = replace(
        design,
        cases=round(design.cases / shrink),
        floor_cases=round(design.floor_cases / shrink),
        margin=difference * (design.aim == "non-inferior"),
    )
    places = np.arange(design.systems)
    behind = {"best": places > 0, "ranking": places, "non-inferior": 0 * places}[design.aim]
    size = small.steps[-1] * comb(design.systems, 2)
    studies = min(max(_SIMULATED_PAIRS // size, 60), 2000)
    found = simulate(small, _source(wishes, difference, behind), studies, seed=1)
    steps = np.searchsorted(small.steps, np.round(np.array(design.steps) / shrink) - 1)
    return replace(found, systems_in=found.systems_in[:, np.minimum(steps, len(small.steps) - 1)])


def _source(wishes: Wishes, difference: float, behind: Array) -> Source:
    """Normal noise of the given size. A vote is a tie where the gap that is seen is small."""
    gap, sd, tie = difference, wishes.sd, 0.0
    if wishes.votes:
        sd, tie = 1, -float(ndtri(min(wishes.sd, 1) ** 2 / 2))
        gap = brentq(lambda gap: ndtr(gap - tie) - ndtr(-gap - tie) - difference, 0, 40)
    means, of_answer = np.float32(-gap) * behind, sd * sqrt(_OF_THE_ANSWER / 2)
    of_reviewer = sd * sqrt((1 - _OF_THE_ANSWER) / (1 if wishes.votes else 2))

    def qualities(chance: Generator, studies: int, groups: int) -> Array:
        noise = chance.standard_normal((studies, groups, 1, len(means)), np.float32)
        return np.asarray(means + of_answer * noise, np.float32)

    def judged(chance: Generator, true: Array) -> Array:
        seen = true[..., None] + of_reviewer * chance.standard_normal((*true.shape, 2), np.float32)
        return np.asarray(np.sign(seen) * (np.abs(seen) > tie) if wishes.votes else seen)

    return Source(qualities, judged, wishes.votes)


def _most_reviews(wishes: Wishes, design: Design) -> float:
    to_the_end = np.full((1, len(design.steps)), design.systems)
    items, doubled = items_reviewed(design, to_the_end, wishes.cases_a_group)
    return float(_reviews(wishes, items, doubled, disputed=1)[0])


def _reviews(wishes: Wishes, items: Array, doubled: Array, disputed: float = _DISPUTED) -> Array:
    """With hidden repeats, third opinions, and the second review that a flag of harm brings."""
    a_case = 1 if wishes.pairwise else wishes.systems
    # A round's watched cases get what the order and the floor have not given them already.
    watched = wishes.watched / (wishes.cases_on_hand * wishes.cases_a_group)
    items, doubled = (each * (1 - watched) + wishes.watched * a_case for each in (items, doubled))
    flags = _FLAGGED * (2 * items - doubled) * wishes.asks_about_harm
    disputes = disputed * doubled * wishes.disputable
    return np.asarray((items + doubled) * (1 + wishes.repeat_share) + disputes + flags)
