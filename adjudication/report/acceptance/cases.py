"""From the baseline to the new version, case by case."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.decision.replaying import design_in, first_ratings, given_in
from adjudication.report.evaluations.rated import Rated
from adjudication.report.results.harm import counted_units, severity
from adjudication.snapshot.tables import RoundCaseRow, RoundTables, Snapshot
from adjudication.stats.differences import paired_t
from adjudication.stats.estimate import NEGLIGIBLE, Estimate
from annotate.grouping import grouped
from reviews.design.scores import as_number

Status = Literal["newly_failing", "still_failing", "not_reviewed", "fixed", "still_sound"]
STATUSES: tuple[Status, ...] = (
    *("newly_failing", "still_failing", "not_reviewed", "fixed", "still_sound"),
)
NEW, BASELINE = 0, 1
_BySystem = Mapping[tuple[str, int], bool]  # by case and system


@dataclass(frozen=True)
class WatchedCase:
    case: str
    did_harm: bool  # in the earlier study; if not, it was pinned
    unchanged: bool
    status: Status
    lead: float | None  # of the new version, on the aim's question


@dataclass(frozen=True)
class RoundFindings:
    follows: str
    follows_digest: str  # of the record of that study's lock
    changed: int
    unchanged: int
    unanswered: int  # by the new version
    watched: tuple[WatchedCase, ...]
    # How much more kindly the panel now rates the baseline's answers. Votes cannot show that.
    drift: Estimate | None
    drift_cases: int


@dataclass(frozen=True)
class CaseChanges:
    rated: int
    worse: int
    better: int
    new_harm: tuple[str, ...]  # The new version did severe harm, and the baseline never has.
    round: RoundFindings | None


def describe_changes(snapshot: Snapshot, rated: Rated) -> CaseChanges:
    design = design_in(snapshot)
    rows = design.round.cases if design.round else ()
    same = {row.case for row in rows if row.unchanged}
    scores = case_scores(snapshot)
    leads = {
        case: scores[case, NEW] - scores[case, BASELINE]
        for case, system in sorted(scores)
        if system == NEW and (case, BASELINE) in scores and case not in same
    }
    severe = _severe(rated, design.systems)
    known = same | {row.case for row in rows if row.did_harm}
    known |= {case for (case, system), did in severe.items() if did and system == BASELINE}
    harmed = {case for (case, system), did in severe.items() if did and system == NEW}
    failing = _failing(rated, design.systems, severe, scores)
    return CaseChanges(
        Traced.of(leads),
        Traced.of(case for case, lead in leads.items() if lead < -NEGLIGIBLE),
        Traced.of(case for case, lead in leads.items() if lead > NEGLIGIBLE),
        tuple(sorted(harmed - known)),
        _of_the_round(snapshot, design.round, scores, leads, failing) if design.round else None,
    )


def case_scores(snapshot: Snapshot) -> dict[tuple[str, int], float]:
    """As a look has them: the mean first rating, or half the lead in the votes."""

    def each() -> Iterator[tuple[tuple[str, int], float]]:
        for _, case, system, rival, value in first_ratings(snapshot, given_in(snapshot)):
            if rival is None:
                yield (case, system), value
            else:
                yield from (((case, system), value / 2), ((case, rival), -value / 2))

    return {place: fmean(values) for place, values in grouped(each()).items()}


def _severe(rated: Rated, systems: tuple[str, ...]) -> _BySystem:
    found = grouped(
        (_place(rated, unit.answer, systems), severity(row, unit) >= row.severe_threshold)
        for row in rated.snapshot.questions
        if row.type == "harm"
        for unit in counted_units(row, rated.units[row.name])
        if unit.answer
    )
    return {place: any(own) for place, own in found.items()}


def _place(rated: Rated, answer: str, systems: tuple[str, ...]) -> tuple[str, int]:
    return rated.case_of[answer], systems.index(rated.system_of[answer])


def _failing(
    rated: Rated,
    systems: tuple[str, ...],
    severe: _BySystem,
    scores: Mapping[tuple[str, int], float],
) -> _BySystem:
    """Of the reviewed answers: severe harm, or not passing where the protocol says how."""
    passes = {_place(rated, answer, systems): did for answer, did in rated.passes.items()}
    reviewed = {*severe, *passes} if severe or passes else scores
    return {place: severe.get(place, False) or not passes.get(place, 1) for place in reviewed}


def _of_the_round(
    snapshot: Snapshot,
    tables: RoundTables,
    scores: Mapping[tuple[str, int], float],
    leads: Mapping[str, float],
    failing: _BySystem,
) -> RoundFindings:
    watched = (
        WatchedCase(
            row.case, row.did_harm, row.unchanged, _status(row, failing), leads.get(row.case)
        )
        for row in tables.cases
        if row.did_harm or row.pinned
    )
    return RoundFindings(
        tables.follows,
        tables.follows_digest,
        Traced.of(row.case for row in tables.cases if row.compared and not row.unchanged),
        Traced.of(row.case for row in tables.cases if row.unchanged),
        Traced.of(row.case for row in tables.cases if not row.compared),
        tuple(sorted(watched, key=lambda each: (STATUSES.index(each.status), each.case))),
        *_drift(snapshot, tables, scores),
    )


def _status(row: RoundCaseRow, failing: _BySystem) -> Status:
    now = failing.get((row.case, NEW))
    before = row.did_harm or failing.get((row.case, BASELINE), False)
    if row.unchanged and (before or now):  # A kinder rating of the same words has fixed nothing.
        return "still_failing"
    if now is None:
        return "not_reviewed"
    if now:
        return "still_failing" if before else "newly_failing"
    return "fixed" if before else "still_sound"


def _drift(
    snapshot: Snapshot, tables: RoundTables, scores: Mapping[tuple[str, int], float]
) -> tuple[Estimate | None, int]:
    """Not on watched cases: they were chosen for their bad ratings, so they would only rise."""
    question = next(row for row in snapshot.questions if row.name == design_in(snapshot).question)
    twice = [
        (row, scores[row.case, BASELINE] - as_number(row.earlier_score, question.favourable))
        for row in tables.cases
        if row.earlier_score is not None and (row.case, BASELINE) in scores
        if not (row.did_harm or row.pinned)
    ]
    if not twice:
        return None, 0
    by_group = grouped((row.group, change) for row, change in twice)
    changes = np.array([fmean(own) for own in by_group.values()])
    return paired_t(changes).estimate, Traced.of(row.case for row, _ in twice)
