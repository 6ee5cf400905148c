"""How fast a reviewer works, and what changes as a sitting goes on."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import exp, hypot, log, sqrt
from statistics import median

import numpy as np

from adjudication.monitoring.quality.measure import (
    ENOUGH_OF_FEW,
    STANDARD_ERRORS,
    TAIL,
    TOO_FEW,
    Flag,
    Interval,
    Measure,
    Shares,
)
from adjudication.monitoring.quality.work import Rows, Work

TIMES_FASTER = 3
PACE_DRIFT = 2  # times faster or slower
AGREEMENT_DRIFT = 0.2
FEWEST_FOR_DRIFT = 6  # early reviews, and late ones: the fewest that give a median an interval


def pace(work: Work) -> dict[str, Measure]:
    seconds = {name: _seconds(work, rows) for name, rows in work.firsts.items()}
    medians = {name: median(own) for name, own in seconds.items() if own}
    measures = dict.fromkeys(work.firsts, Measure.missing("no first review yet"))
    for name, own in medians.items():
        others = (work.panel & medians.keys()) - {name}
        # Of reviewers, not of reviews: whoever rushes also submits the most.
        panel = median(medians[other] for other in others) if others else None
        reviews, flag = len(work.firsts[name]), None
        evidence = min(reviews, sum(len(work.firsts[other]) for other in others))
        if panel and evidence >= ENOUGH_OF_FEW and own * TIMES_FASTER < panel:
            sentence = (
                f"Took a median of {own:.0f} seconds over {reviews:,} reviews, under a third of "
                f"the others’ {panel:.0f} seconds."
            )
            flag = Flag("pace", sentence, "pause")
        ci = median_interval(seconds[name])
        why = None if ci else TOO_FEW
        measures[name] = Measure(own, reviews, panel, ci, ci_reason=why, flag=flag)
    return measures


def pace_drift(work: Work, name: str) -> Measure:
    """The change in median seconds from early to late places, as a share of the early ones."""
    early, late = (_seconds(work, half) for half in _early_and_late(work, name))
    reviews, fewest = len(early) + len(late), min(len(early), len(late))
    if fewest < FEWEST_FOR_DRIFT:
        return Measure.missing("too few early and late reviews", reviews)
    before, after = median(early), median(late)
    if not before:
        return Measure.missing("no time recorded", reviews)
    flag = None
    if (
        fewest >= ENOUGH_OF_FEW
        and max(before, after) >= PACE_DRIFT * min(before, after)
        and abs(_rank_sum_z(early, late)) >= STANDARD_ERRORS
    ):
        sentence = (
            f"Took a median of {before:.0f} seconds early in a sitting and {after:.0f} late in "
            f"it, over {reviews:,} reviews."
        )
        flag = Flag("drift", sentence, "pause")
    ci = _change_interval(early, late)
    why = None if ci else "some times are zero"
    return Measure(after / before - 1, reviews, ci=ci, ci_reason=why, flag=flag)


def _change_interval(early: list[float], late: list[float]) -> Interval | None:
    before, after = median_interval(early), median_interval(late)
    if not (before and after and before[0] > 0 and after[0] > 0):
        return None
    low, high = difference_interval(
        log(median(late)),
        (log(after[0]), log(after[1])),
        log(median(early)),
        (log(before[0]), log(before[1])),
    )
    return exp(low) - 1, exp(high) - 1


def agreement_drift(work: Work, name: str) -> Measure:
    """Agreement with co-reviewers at late places, minus that at early ones."""
    early, late = (Shares.of(work.agreement[half]) for half in _early_and_late(work, name))
    items = early.count + late.count
    if early.mean is None or late.mean is None or min(early.count, late.count) < FEWEST_FOR_DRIFT:
        return Measure.missing("too few early and late shared items", items)
    flag = None
    if late.clearly_below(early, AGREEMENT_DRIFT):
        sentence = (
            f"Agreed with co-reviewers {early.mean:.0%} of the time early in a sitting and "
            f"{late.mean:.0%} late in it, on {items:,} items."
        )
        flag = Flag("drift", sentence, "pause")
    ci = difference_interval(late.mean, late.interval, early.mean, early.interval)
    return Measure(late.mean - early.mean, items, ci=ci, flag=flag)


def _seconds(work: Work, rows: Rows) -> list[float]:
    return [work.reviews[row].seconds for row in rows if not work.reviews[row].imported]


def _early_and_late(work: Work, name: str) -> tuple[Rows, Rows]:
    """Split at the reviewer's own median place, because sittings differ in length."""
    rows = work.firsts[name]
    places = np.array([work.reviews[row].place_in_sitting for row in rows])
    late = places > (np.median(places) if len(rows) else 0)
    return rows[~late], rows[late]


def _rank_sum_z(one: list[float], other: list[float]) -> float:
    """Mann-Whitney's statistic in standard errors. Ties make it cautious."""
    pairs = len(one) * len(other)
    ordered = sorted(other)
    ahead = sum(bisect_left(ordered, value) + bisect_right(ordered, value) for value in one) / 2
    return (ahead - pairs / 2) / sqrt(pairs * (len(one) + len(other) + 1) / 12)


def median_interval(values: Sequence[float]) -> Interval | None:
    """Two order statistics. None under six values, where even the extremes cover too little."""
    from scipy.special import bdtr

    rank = int((bdtr(np.arange(len(values)), len(values), 0.5) <= TAIL).sum())
    ordered = sorted(values)
    return (ordered[rank - 1], ordered[-rank]) if rank else None


def difference_interval(one: float, one_ci: Interval, other: float, other_ci: Interval) -> Interval:
    """Of `one` minus `other`, which are independent, by Newcombe's square-and-add method."""
    return (
        one - other - hypot(one - one_ci[0], other_ci[1] - other),
        one - other + hypot(one_ci[1] - one, other - other_ci[0]),
    )
