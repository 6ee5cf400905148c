"""Each case's score for each system, from its planned first ratings. Higher is better."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from math import isnan
from statistics import fmean
from typing import NamedTuple

import numpy as np

from reviews.design.deciding import Array
from reviews.design.terms import Design


class FirstRating(NamedTuple):
    group: int  # its place in the study's order
    case: str
    system: int
    rival: int | None  # for a vote, which is 1 for the system, -1 for the rival, or 0
    value: float


def as_number(value: int | float | str, favourable: str | None) -> float:
    """A vote is for the item's first answer."""
    words = {"yes": 1, "answer_1": 1, "answer_2": -1}
    number = words.get(value, 0) if isinstance(value, str) else value
    return float(0 - number if favourable == "low" else number)


def vote_scores(net_wins: Array, pairs: Array | int) -> Array:
    """The lead over the systems that are in. Those that are not have NaN, on the last axis."""
    systems = (~np.isnan(net_wins)).sum(axis=-1, keepdims=True)
    scores: Array = net_wins * (systems - 1) / (2 * np.maximum(pairs, 1))
    return scores


def mean_of_cases(scores: Array, axis: int) -> Array:
    """A group counts once, however many cases it has."""
    given = (~np.isnan(scores)).sum(axis=axis)
    means: Array = np.nansum(scores, axis=axis) / np.where(given, given, np.nan)
    return means


def score_table(
    design: Design,
    groups: int,
    ratings: Iterable[FirstRating],
    sitting_out: Mapping[str, int],
) -> Array:
    """Of the first so many groups, by system. `sitting_out` has the odd system of each case."""
    cases: dict[tuple[int, str], dict[tuple[int, int | None], list[float]]] = defaultdict(dict)
    for group, case, system, rival, value in ratings:
        if group < groups:
            cases[group, case].setdefault((system, rival), []).append(value)
    rows = defaultdict(list)
    for (group, case), given in cases.items():
        row, voted = np.full(design.systems, np.nan), 0
        for (system, rival), values in given.items():
            row[system] = _so_far(row[system]) + fmean(values)
            if rival is not None:
                row[rival], voted = _so_far(row[rival]) - fmean(values), voted + 1
        if voted:
            if case in sitting_out:
                row[sitting_out[case]] = 0
            row = vote_scores(row, voted)
        rows[group].append(row)
    table = np.full((groups, design.systems), np.nan)
    for group, own in rows.items():
        table[group] = mean_of_cases(np.array(own), axis=0) if own[1:] else own[0]
    return table


def _so_far(score: float) -> float:
    return 0 if isnan(score) else score


def with_unchanged(table: Array, changed: Array, unchanged: Array) -> Array:
    """In a round. `table` is of the changed cases alone, and the others count them by group.

    A case whose answer is the same is no difference. Such cases are never missing, so as many
    of them are left out as of the changed ones: else lost ratings would hide a worse version.
    """
    scores: Array = table * (changed / np.maximum(changed + unchanged, 1))[:, None]
    is_same = (changed == 0) & (unchanged > 0)
    is_rated = (changed > 0) & ~np.isnan(table).any(axis=1)
    due, rated = np.cumsum(changed > 0), np.cumsum(is_rated)
    allowed, kept = np.cumsum(is_same) * np.where(due, rated / np.maximum(due, 1), 1), 0
    for group in np.flatnonzero(is_same):
        counts = kept + 1 <= allowed[group] + 1e-9
        scores[group], kept = 0 if counts else np.nan, kept + counts
    return scores
