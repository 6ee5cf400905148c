"""Gathers every measure of each reviewer."""

from dataclasses import dataclass, replace
from typing import Any

from adjudication.monitoring.quality.agreement import agreement, checks, consistency
from adjudication.monitoring.quality.habits import left_share, longest_run, one_value
from adjudication.monitoring.quality.leniency import leniency
from adjudication.monitoring.quality.measure import Flag, Measure
from adjudication.monitoring.quality.pace import agreement_drift, pace, pace_drift
from adjudication.monitoring.quality.work import gather
from adjudication.snapshot.tables import Snapshot

# These need the time, side or order of a review.
_OF_THE_SCREEN = ("pace", "left_share", "longest_run", "pace_drift", "agreement_drift")


@dataclass(frozen=True)
class ReviewerQuality:
    reviews: int  # of every purpose
    excluded: bool
    pace: Measure  # median active seconds
    agreement: Measure
    leniency: Measure  # in shares of the scale; positive is more favourable
    consistency: Measure
    checks: Measure
    left_share: Measure
    longest_run: Measure
    one_value: Measure
    pace_drift: Measure
    agreement_drift: Measure

    @property
    def flags(self) -> tuple[Flag, ...]:
        return tuple(m.flag for m in vars(self).values() if isinstance(m, Measure) and m.flag)


def assess_reviewers(snapshot: Snapshot) -> dict[str, ReviewerQuality]:
    """By pseudonym, for everyone who was invited."""
    work = gather(snapshot)
    paces, agreements, leniencies = pace(work), agreement(work), leniency(work)
    repeats, runs, flat = consistency(work), longest_run(work), one_value(work)
    sides = left_share(work)
    assessed = {}
    for row in snapshot.reviewers:
        name = row.reviewer
        assessed[name] = ReviewerQuality(
            reviews=len(work.rows[name]),
            excluded=row.excluded_because is not None,
            pace=paces[name],
            agreement=agreements[name],
            leniency=leniencies[name],
            consistency=repeats[name],
            checks=checks(row, snapshot.reviewers),
            left_share=sides[name],
            longest_run=runs[name],
            one_value=flat[name],
            pace_drift=pace_drift(work, name),
            agreement_drift=agreement_drift(work, name),
        )
        if row.imported:
            unknown: dict[str, Any] = dict.fromkeys(
                _OF_THE_SCREEN, Measure.missing("collected elsewhere")
            )
            assessed[name] = replace(assessed[name], **unknown)
    return assessed
