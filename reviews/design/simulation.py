"""Many studies side by side, under the rules that a real one follows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from reviews.design import deciding
from reviews.design.deciding import Array, Standing
from reviews.design.scores import mean_of_cases, vote_scores
from reviews.design.terms import Design, doubles_due, matched_places


@dataclass(frozen=True)
class Source:
    """Where ratings come from. NaN stands for a missing answer."""

    # For so many studies and groups, each answer's quality: studies × groups × cases × systems.
    qualities: Callable[[Generator, int, int], Array]
    # Two reviewers' ratings of qualities, or their votes on differences of two, on a new last axis.
    judged: Callable[[Generator, Array], Array]
    votes: bool


@dataclass(frozen=True)
class Simulated:
    standing: Standing
    systems_in: Array  # studies × steps; 0 after the stop


def simulate(design: Design, source: Source, studies: int, seed: int) -> Simulated:
    chance, standing = np.random.default_rng(seed), Standing.at_launch(design.systems, studies)
    sums = np.zeros((5, *standing.decided.shape))
    systems_in = np.zeros((studies, len(design.steps)), int)
    items, doubled = np.zeros((2, studies))
    for step, (start, end) in enumerate(zip((0, *design.steps), design.steps, strict=False)):
        systems_in[:, step] = standing.remaining.sum(axis=1) * ~standing.stopped
        for systems in np.unique(systems_in[~standing.stopped, step]).tolist():
            these = systems_in[:, step] == systems
            qualities = source.qualities(chance, int(these.sum()), end - start)
            new = (end - start) * qualities.shape[2] * design.items_a_case(systems)
            twice = _doubles(design, end, new, items[these], doubled[these])
            items[these] += new
            doubled[these] += twice
            scores = _scores(
                design, source, chance, qualities, standing.remaining[these], twice / new
            )
            if design.changed is not None:
                scores *= chance.random((*scores.shape[:3], 1)) < design.changed
            sums[:, these] += deciding.sums_of(mean_of_cases(scores, axis=2))
        if end in design.look_sizes:
            tests = deciding.pair_tests(design, sums)
            standing = deciding.after_look(design, design.look_sizes.index(end), standing, tests)
        standing = deciding.concluded(design, end, standing)
    return Simulated(standing, systems_in)


def items_reviewed(
    design: Design, systems_in: Array, cases_a_group: float = 1
) -> tuple[Array, Array]:
    """Each study's items, and those of them that get a second review."""
    each = np.array([design.items_a_case(systems) for systems in range(design.systems + 1)])
    items, doubled = np.zeros((2, len(systems_in)))
    for step, (start, end) in enumerate(zip((0, *design.steps), design.steps, strict=False)):
        regardless = np.clip(design.least_cases - start, 0, end - start) * each[-1]
        new = np.maximum((end - start) * each[systems_in[:, step]], regardless) * cases_a_group
        if design.changed is not None and end > design.floor_cases:
            new = new * design.changed
        doubled += _doubles(design, end, new, items, doubled)
        items += new
    return items, doubled


def _doubles(design: Design, end: int, new: Array | int, items: Array, doubled: Array) -> Array:
    due = np.vectorize(doubles_due, [float])(items + new, design.least_doubled)
    due = np.inf if end <= design.floor_cases else due
    twice: Array = np.clip(due - doubled, 0, new)
    return twice


def _scores(
    design: Design,
    source: Source,
    chance: Generator,
    qualities: Array,
    remaining: Array,
    double_share: Array,
) -> Array:
    def rated(seen: Array) -> Array:
        both = source.judged(chance, seen)
        twice = chance.random(seen.shape, np.float32) < double_share[:, None, None, None]
        return np.where(twice, (both[..., 0] + both[..., 1]) / 2, both[..., 0])

    qualities = np.where(remaining[:, None, None], qualities, np.nan)
    if not design.matchings:
        return rated(qualities)
    # Each case's answers in a random order, in which the missing ones come last.
    order = (chance.random(qualities.shape, np.float32) + np.isnan(qualities)).argsort()
    lined_up = np.take_along_axis(qualities, order, -1)
    present = (~np.isnan(lined_up)).sum(axis=-1)
    first, second, shown = _pairs_by_count(design)[:, present]
    ends = (np.take_along_axis(lined_up, places, -1) for places in (first, second))
    one, other = (np.where(shown, end, np.nan) for end in ends)
    if source.votes:
        votes = np.nan_to_num(rated(one - other))
        net = _by_place(design, first, votes) - _by_place(design, second, votes)
        in_line = vote_scores(net + 0 * lined_up, shown.sum(axis=-1, keepdims=True))
    else:
        totals = sum(
            _by_place(design, places, np.nan_to_num(rated(end)))
            for places, end in ((first, one), (second, other))
        )
        times = _by_place(design, first, shown) + _by_place(design, second, shown)
        in_line = totals / np.where(times, times, np.nan)
    scores = np.empty_like(in_line)
    np.put_along_axis(scores, order, in_line, -1)
    return scores


def _pairs_by_count(design: Design) -> Array:
    """For each number of answers: each pair's two places, and 0 where a row is only padded."""
    table = np.zeros((design.systems + 1, design.items_a_case(design.systems), 3), np.intp)
    for count in range(2, design.systems + 1):
        pairs = matched_places(count, design.matchings)
        table[count, : len(pairs)] = [(*pair, 1) for pair in pairs]
    return np.moveaxis(table, 2, 0)


def _by_place(design: Design, places: Array, values: Array) -> Array:
    cases = places[..., 0].size
    cells = places.reshape(cases, -1) + design.systems * np.arange(cases)[:, None]
    totals = np.bincount(cells.ravel(), values.ravel(), cases * design.systems)
    return totals.reshape(*places.shape[:-1], design.systems)
