"""Whether reviews that came late in a sitting differ from early ones."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations
from statistics import median

import numpy as np

from adjudication.report.ratings.units import Unit
from adjudication.snapshot.tables import Snapshot
from adjudication.stats.means import Share, shares

_FROM = (1, 6, 11, 21)
_LABELS = ("1 to 5", "6 to 10", "11 to 20", "21 and later")


@dataclass(frozen=True)
class Stretch:
    places: str  # in the sitting
    reviews: int
    median_seconds: float
    agreement: Share  # of pairings of these reviews' responses with a co-reviewer's


def fatigue_of(snapshot: Snapshot, units: dict[str, list[Unit]]) -> tuple[Stretch, ...]:
    """Of first reviews made here, on the key questions or, with none, on all that are closed."""
    stretch_of, seconds = {}, defaultdict(list)
    for review in snapshot.reviews:
        if review.purpose == "first" and not review.imported:
            stretch = max(bisect_right(_FROM, review.place_in_sitting) - 1, 0)
            stretch_of[review.item, review.reviewer] = stretch
            seconds[stretch].append(review.seconds)
    closed = [row for row in snapshot.questions if row.type not in ("text", "number")]
    rows = {group: row for row, group in enumerate(sorted({i.group for i in snapshot.items}))}
    same, pairings = np.zeros((2, len(rows), len(_FROM)))
    for question in [row for row in closed if row.key] or closed:
        for unit in units[question.name]:
            for one, other in permutations(unit.first, 2):
                if (unit.item.item, one) not in stretch_of:  # Imported, with no sitting.
                    continue
                cell = rows[unit.group], stretch_of[unit.item.item, one]
                pairings[cell] += 1
                same[cell] += unit.first[one] == unit.first[other]
    agreement = shares(same, pairings, snapshot.study.bootstrap_seed)
    return tuple(
        Stretch(_LABELS[stretch], len(times), median(times), agreement[stretch])
        for stretch, times in sorted(seconds.items())
    )
