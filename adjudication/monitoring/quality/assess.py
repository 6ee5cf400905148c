from dataclasses import dataclass

from adjudication.monitoring.quality.agreement import agreement, checks, consistency
from adjudication.monitoring.quality.habits import left_share, longest_run, one_value
from adjudication.monitoring.quality.leniency import leniency
from adjudication.monitoring.quality.measure import Flag, Measure
from adjudication.monitoring.quality.pace import agreement_drift, pace, pace_drift
from adjudication.monitoring.quality.work import gather
from adjudication.snapshot.tables import Snapshot

# Each measures all reviewers at once, for the field of its name.
_AGAINST_THE_PANEL = (pace, agreement, leniency, consistency, left_share, longest_run, one_value)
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
    work, assessed = gather(snapshot), {}
    of_everyone = {measure.__name__: measure(work) for measure in _AGAINST_THE_PANEL}
    for row in snapshot.reviewers:
        name = row.reviewer
        measures = {field: by_name[name] for field, by_name in of_everyone.items()}
        measures["checks"] = checks(row, snapshot.reviewers)
        measures["pace_drift"] = pace_drift(work, name)
        measures["agreement_drift"] = agreement_drift(work, name)
        if row.imported:
            measures |= dict.fromkeys(_OF_THE_SCREEN, Measure.missing("collected elsewhere"))
        excluded = row.excluded_because is not None
        assessed[name] = ReviewerQuality(len(work.rows[name]), excluded, **measures)
    return assessed
