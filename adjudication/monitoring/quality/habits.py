"""Responses that follow the screen and not the answers: one side, or one pattern of clicks."""

from collections import Counter
from itertools import groupby

import numpy as np

from adjudication.monitoring.quality.measure import ENOUGH, RARE, Flag, Measure, Shares
from adjudication.monitoring.quality.work import BLANK, Column, Responses, Rows, Work
from adjudication.stats.estimate import Floats

SIDE_GAP = 0.15  # from an even split
SHORTEST_FLAGGED_RUN = 8
FEWEST_SCALES = 3
ONE_VALUE_SHARE = 0.9
ONE_VALUE_GAP = 0.3

_OTHER: dict[object, str] = {"answer_1": "answer_2", "answer_2": "answer_1"}


def left_share(work: Work) -> dict[str, Measure]:
    questions = enumerate(column.question for column in work.columns)
    preferences = [(column, q) for column, q in questions if q.type == "preference"]
    if not preferences:
        return dict.fromkeys(work.firsts, Measure.missing("no choice between two answers"))
    preferences.sort(
        key=lambda entry: (not entry[1].condition, entry[1].primary, entry[1].key, -entry[0])
    )
    clicks = _clicks(work)
    versions = np.array([review.form_version for review in work.reviews])
    left = np.full(len(work.reviews), np.nan)
    # One vote a review, on its form's main question, which comes last here: its votes on several
    # questions are far from independent.
    for column, question in preferences:
        asked = np.isin(versions, question.form_versions)
        worth: dict[object, float] = {"answer_1": 1, "answer_2": 0}
        sides = np.array([*(worth.get(o.value, np.nan) for o in question.options), np.nan])
        left[asked] = sides[clicks[asked, column]]
    return {name: _side(Shares.of(left[rows])) for name, rows in work.firsts.items()}


def _side(lefts: Shares) -> Measure:
    if not lefts.count:
        return Measure.missing("no vote for either side")
    votes, left = lefts.count, round(lefts.total)
    most, flag = max(left, votes - left), None
    is_rare = 2 * Shares(votes - most, votes).chance_of_so_few(0.5) <= RARE
    if votes >= ENOUGH and most / votes >= 0.5 + SIDE_GAP and is_rare:
        side = "left" if most == left else "right"
        sentence = f"Chose the answer on the {side} in {most:,} of {votes:,} votes for a side."
        flag = Flag("side", sentence, "retraining")
    return lefts.measure(None, flag)


def longest_run(work: Work) -> dict[str, Measure]:
    """Over reviews of every purpose, since all of them look alike to the reviewer."""
    clicks = _clicks(work)
    patterns, blank = [row.tobytes() for row in clicks], (clicks == BLANK).all(axis=1)
    everyone = Counter(patterns[row] for name in work.panel for row in work.rows[name])
    measures = {}
    for name, rows in work.rows.items():
        own = Counter(patterns[row] for row in rows if name in work.panel)
        others = everyone.total() - own.total()
        longest, flagged = 0, 0
        for pattern, same in groupby(rows.tolist(), patterns.__getitem__):
            run = [row for row in same if not blank[row]]
            longest = max(longest, len(run))
            if len(run) >= max(SHORTEST_FLAGGED_RUN, flagged) and others >= ENOUGH:
                # A run is no surprise where the others often respond so, or did on these items.
                usual = (everyone[pattern] - own[pattern] + 1) / (others + 2)
                if _unlikely(usual, run, rows) and _unlikely(_echoed(work, run), run, rows):
                    flagged = len(run)
        sentence = f"Gave the very same responses on {flagged:,} reviews in a row."
        flag = Flag("straight_lining", sentence, "pause") if flagged else None
        measures[name] = (
            Measure(longest, len(rows), ci_reason="an exact count", flag=flag)
            if longest
            else Measure.missing("no response yet")
        )
    return measures


def _unlikely(chance: float, run: list[int], among: Rows) -> bool:
    return len(among) * chance ** (len(run) - 1) <= RARE


def _echoed(work: Work, run: list[int]) -> float:
    """How often co-reviewers gave the very same responses on these items."""
    pairs = np.isin(work.own, run)
    same = (work.responses[work.own[pairs]] == work.responses[work.beside[pairs]]).all(axis=1)
    return float(same.mean()) if len(same) else 0


def _clicks(work: Work) -> Responses:
    """The responses as if answer 1 had always been on the left."""
    swapped = np.array([review.left == "answer_2" for review in work.reviews], dtype=np.bool_)
    index_of = {
        (c.question.name, str(c.target), c.criterion): n for n, c in enumerate(work.columns)
    }
    clicks = work.responses.copy()
    for (name, target, criterion), index in index_of.items():
        twin = index_of[name, _OTHER.get(target, target), criterion]
        clicks[swapped, index] = _mirrored(work.columns[index])[work.responses[swapped, twin]]
    return clicks


def _mirrored(column: Column) -> Rows:
    """The place that each value takes when the two answers swap."""
    values, places = column.values, list(range(len(column.values)))
    if column.question.type == "preference":
        places = [values.index(_OTHER.get(value, value)) for value in values]
    elif column.question.margin_of:
        places.reverse()
    return np.array([*places, BLANK])


def one_value(work: Work) -> dict[str, Measure]:
    """The share of first reviews with a single value on all of their scales."""
    reviews = _flat_reviews(work)
    flat = {name: Shares.of(reviews[rows]) for name, rows in work.firsts.items()}
    measures = {}
    for name, own in flat.items():
        if own.mean is None:
            measures[name] = Measure.missing(f"no review with {FEWEST_SCALES} scale ratings")
            continue
        panel = sum((flat[other] for other in work.panel - {name}), Shares())
        flag = None
        if own.mean >= ONE_VALUE_SHARE and panel.clearly_below(own, ONE_VALUE_GAP):
            sentence = (
                f"Gave one value on every scale in {own.total:,.0f} of {own.count:,} reviews. "
                f"The others did in {panel.mean:.0%} of theirs."
            )
            flag = Flag("straight_lining", sentence, "retraining")
        measures[name] = own.measure(panel.mean, flag)
    return measures


def _flat_reviews(work: Work) -> Floats:
    """1 or 0 for each review, and NaN where it has too few scale ratings."""
    low, high = np.full((2, len(work.reviews)), np.nan)
    rated = np.zeros(len(work.reviews))
    for index, column in enumerate(work.columns):
        if column.question.type == "scale" and not column.question.margin_of:
            points = np.array([*map(int, column.values), np.nan])
            values = points[work.responses[:, index]]
            low, high = np.fmin(low, values), np.fmax(high, values)
            rated += np.isfinite(values)
    return np.where(rated >= FEWEST_SCALES, low == high, np.nan)
