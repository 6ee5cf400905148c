"""Reviews that a study with an aim takes, and how often it names a false winner.

All of it is simulated, through the rules that a real study follows.
Run as `python -m benchmarks.stopping [STUDIES]`.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from reviews.design.deciding import Array, has_met_its_aim
from reviews.design.simulation import Source, items_reviewed, simulate
from reviews.design.terms import Design

FLAGGED = 0.03  # of items. Each costs two more reviews.
TOLERANCE = 0.06  # Finding the size for 80% power is itself a simulation, here and in the targets.
AT_ONCE = 1000


def qualities(
    means: Sequence[float], sd: float, *, cases: int = 1, missing: float = 0, scale: bool = False
) -> Callable[[Generator, int, int], Array]:
    """The cases of a group share most of what makes an answer good."""

    def draw(chance: Generator, studies: int, groups: int) -> Array:
        shape = studies, groups, cases, len(means)
        shared = chance.normal(0, sd, (studies, groups, 1, len(means)))
        own = chance.normal(0, 0.3 * sd, shape) * (cases > 1)
        of_case = 3.5 + chance.normal(0, 0.5, (*shape[:3], 1)) if scale else 0
        return np.where(chance.random(shape) < missing, np.nan, means + shared + own + of_case)

    return draw


def scale(means: Sequence[float], *, yes_from: int = 0, **more: float) -> Source:
    """From 1 to 5. One reviewer, with one leniency, rates all of a case's answers."""

    def judged(chance: Generator, true: Array) -> Array:
        leniency = chance.normal(0, 0.25, (*true.shape[:-1], 1, 2))
        seen = true[..., None] + leniency + chance.normal(0, 0.35, (*true.shape, 2))
        points = np.clip(np.rint(seen), 1, 5)
        return (points >= yes_from) + 0 * points if yes_from else points

    return Source(qualities(means, 0.4, scale=True, **more), judged, votes=False)


def votes(means: Sequence[float], *, tie_within: float = 0.35, **more: float) -> Source:
    def judged(chance: Generator, gaps: Array) -> Array:
        seen = gaps[..., None] + chance.normal(0, 0.6, (*gaps.shape, 2))
        return np.asarray(np.sign(seen) * (np.abs(seen) > tie_within))

    return Source(qualities(means, 0.5, **more), judged, votes=True)


def apart(systems: int) -> list[float]:
    return [-0.25 * place for place in range(systems)]


def gap_on_the_scale(behind: float, cuts: Sequence[float] = (1.5, 2.5, 3.5, 4.5)) -> float:
    sd = float(np.linalg.norm([0.5, 0.4, 0.25, 0.35]))
    return float(sum(ndtr((3.5 - cut) / sd) - ndtr((3.5 - behind - cut) / sd) for cut in cuts))


def run(design: Design, source: Source, studies: int, seed: int) -> dict[str, float]:
    rows = []
    for lot in range(studies // AT_ONCE):
        found = simulate(design, source, AT_ONCE, 100 * seed + lot)
        standing, (items, doubled) = found.standing, items_reviewed(design, found.systems_in)
        met = has_met_its_aim(design, standing)
        right = standing.unbeaten[:, 0] if design.aim == "best" else (standing.decided > 0).all(1)
        reviews = items + doubled + 2 * FLAGGED * items
        rows.append([reviews, met & right, met, standing.decided.any(axis=1)])
    return dict(zip(("reviews", "power", "met", "any"), np.mean(rows, axis=(0, 2)), strict=True))


def saves(name: str, design: Design, source: Source, today: int, target: int, studies: int) -> bool:
    for seed in (1, 2, 3):
        power = run(design, source, studies, seed)["power"]
        more = ((2.8 + ndtri(0.8)) / (2.8 + ndtri(power))) ** 2
        design = replace(design, cases=round(design.cases * more))
    found = run(design, source, studies, 4)
    print(
        f"{name}: {found['reviews']:,.0f} reviews (target {target:,}), "
        f"{1 - found['reviews'] / today:.0%} fewer than {today:,}; "
        f"{design.cases} cases at most, power {found['power']:.1%}"
    )
    return bool(abs(found["reviews"] / target - 1) <= TOLERANCE)


def is_rarely_wrong(name: str, design: Design, source: Source, studies: int) -> bool:
    found = run(design, source, studies, 5)
    if design.aim == "non-inferior":
        print(f"{name}: accepted in {found['met']:.1%}")
        return found["met"] <= 0.035
    print(f"{name}: a winner in {found['met']:.1%}, any pair decided in {found['any']:.1%}")
    return found["any"] <= 0.055


def main(studies: int) -> bool:
    two, six = Design("best", 2, 100, span=4), Design("best", 6, 150, span=4)
    by_votes, margin = Design("best", 6, 250, matchings=1), gap_on_the_scale(0.25)
    no_worse = replace(two, aim="non-inferior", margin=margin)
    # Reviews for 80% power: of everything twice at the best fixed size, and by this design.
    table = [
        ("2 systems, scale", two, scale(apart(2)), 418, 199),
        ("2 systems, votes", replace(by_votes, systems=2, cases=140), votes(apart(2)), 256, 157),
        ("2 systems, non-inferior", no_worse, scale([0, 0]), 423, 197),
        ("4 systems, scale, best", replace(six, systems=4), scale(apart(4)), 916, 357),
        ("6 systems, scale, best", six, scale(apart(6)), 1522, 488),
        ("6 systems, votes, best", by_votes, votes(apart(6)), 3487, 520),
        (
            "6 systems, votes, ranking",
            replace(by_votes, aim="ranking", cases=500),
            votes(apart(6)),
            5048,
            1387,
        ),
        ("2 systems with a 5% floor", replace(two, floor_cases=124), scale(apart(2)), 583, 511),
    ]
    met = [saves(*row, studies) for row in table]
    for systems in (2, 5):
        equal, rated = [0.0] * systems, Design("best", systems, 200, span=4)
        voted = replace(rated, matchings=1, span=1)
        kinds = {
            "a scale": (rated, scale(equal)),
            "votes": (voted, votes(equal)),
            "two matchings, for a ranking": (
                replace(voted, aim="ranking", matchings=2),
                votes(equal),
            ),
            "groups of three cases": (voted, votes(equal, cases=3)),
            "four votes in five tied": (voted, votes(equal, tie_within=1.2)),
            "a fifth of the answers missing, votes": (voted, votes(equal, missing=0.2)),
            "a fifth of the answers missing, a scale": (rated, scale(equal, missing=0.2)),
            "a yes that rarely differs": (replace(rated, span=1), scale(equal, yes_from=2)),
        }
        met += [
            is_rarely_wrong(f"{systems} equal systems, {kind}", *given, studies)
            for kind, given in kinds.items()
        ]
    rare = replace(no_worse, span=1, margin=gap_on_the_scale(0.5, [1.5]), cases=200)
    met += [
        is_rarely_wrong("Worse by the margin, a scale", no_worse, scale([-0.25, 0]), studies),
        is_rarely_wrong(
            "Worse by the margin, rarely differing", rare, scale([-0.5, 0], yes_from=2), studies
        ),
    ]
    return all(met)


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 4000) else "A target was missed.")
