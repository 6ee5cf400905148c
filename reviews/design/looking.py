"""One study's next look."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reviews.design import deciding
from reviews.design.deciding import Array, Standing
from reviews.design.records import FloorResult, Look, Outcome, PairAtLook
from reviews.design.terms import Design


def next_look(
    design: Design, earlier: Sequence[Look], scores: Array, floors: Sequence[FloorResult] = ()
) -> Look:
    """`scores` are by group and system. `floors` count only at the step that tests the floor."""
    cases, last = design.steps[len(earlier)], earlier[-1] if earlier else _before_any(design)
    floors = floors if cases == design.floor_cases else last.floors
    failed = [each.system for each in floors if each.verdict == "fail"]
    standing = Standing(
        np.array([[pair.decided for pair in last.pairs]]),
        np.array([[pair.hopeful for pair in last.pairs]]),
        np.isin([range(design.systems)], last.remaining),
        np.isin([range(design.systems)], failed),
        np.array([False]),
    )
    pairs, boundary = last.pairs, None
    if cases in design.look_sizes:
        look = design.look_sizes.index(cases)
        tests = deciding.pair_tests(design, deciding.sums_of(scores[None, :cases]))
        standing = deciding.after_look(design, look, standing, tests)
        boundary = float(deciding.boundary_at(design, look, standing.decided)[0])
        widths = deciding.half_widths(design, look, tests) * (tests.cases > 1)
        pairs = tuple(
            replace(
                pair,
                look=look + 1,
                cases=int(tests.cases[0, n]),
                difference=float(tests.difference[0, n]),
                half_width=round(float(widths[0, n]), 7),
                z=float(tests.z[0, n]),
                decided=int(standing.decided[0, n]),
                hopeful=bool(standing.hopeful[0, n]),
            )
            if standing.compared[0, n]
            else pair
            for n, pair in enumerate(pairs)
        )
    standing = deciding.concluded(design, cases, standing)
    outcome: Outcome = "not_shown" if standing.stopped[0] else "go_on"
    if deciding.has_met_its_aim(design, standing)[0]:
        outcome = "decided"
    unbeaten = np.flatnonzero(standing.unbeaten[0]).tolist()
    has_winner = standing.stopped[0] and len(unbeaten) == 1 and design.aim != "non-inferior"
    remaining = tuple(np.flatnonzero(standing.remaining[0]).tolist())
    winner = unbeaten[0] if has_winner else None
    return Look(cases, boundary, pairs, tuple(floors), remaining, outcome, winner)


def _before_any(design: Design) -> Look:
    ends = zip(*(end.tolist() for end in deciding.pairs_of(design.systems)), strict=True)
    pairs = tuple(PairAtLook(first, second, 0, 0, 0.0, 0.0, 0.0, 0, True) for first, second in ends)
    return Look(0, None, pairs, (), tuple(range(design.systems)), "go_on", None)
