"""The decision, each look behind it, and what it took."""

from dataclasses import dataclass, replace
from itertools import compress
from statistics import fmean
from typing import Literal

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.decision.replaying import given_in, look_after, scores_of
from adjudication.report.results.from_looks import lead_of, shown_looks
from adjudication.snapshot.tables import DesignTables, Snapshot
from adjudication.stats.estimate import Estimate
from reviews.design.deciding import Array
from reviews.design.records import Look, PairAtLook
from reviews.design.terms import Design, Forecast


@dataclass(frozen=True)
class PairDecided:
    """At the last look that had both. The first is the one ahead, or else the new system."""

    first: str
    second: str
    lead: Estimate  # with its repeated interval
    look: int
    cases: int
    missing: int  # of that look's cases, where one of the two had no rating
    decided: bool
    z: tuple[float, ...]  # at each look until then


@dataclass(frozen=True)
class ReportedLook:
    number: int | None  # None where only the floor was tested
    cases: int
    boundary: float | None
    systems_left: tuple[str, ...]
    stopped: bool


@dataclass(frozen=True)
class Effort:
    reviews: int
    hours: float
    hours_in_full: float  # of every case on hand, twice, at the same pace
    timed: bool  # if not, the hours follow from the planned minutes


@dataclass(frozen=True, kw_only=True)
class Decision:
    question: str
    design: Design
    forecast: Forecast
    looks_made: int
    remaining: int
    stopped: bool
    effort: Effort
    # "sealed" while nobody may know, and "unfinished" if it was locked before the rules stopped it.
    outcome: Literal["sealed", "unfinished", "decided", "not_shown"] = "sealed"
    winner: str | None = None
    failed_floor: tuple[str, ...] = ()
    pairs: tuple[PairDecided, ...] = ()
    looks: tuple[ReportedLook, ...] = ()
    # The cases of the first look that later corrections or exclusions would change.
    would_differ_at: int | None = None
    ratings_changed: bool = False  # since a look, so that its leads are no longer today's
    later_cases_reversed: int = 0  # rated after the stop, if together they point the other way


def describe_decision(snapshot: Snapshot) -> Decision | None:
    if (design := snapshot.design) is None:
        return None
    sizes = design.terms.look_sizes
    decision = Decision(
        question=design.question,
        design=design.terms,
        forecast=design.forecast,
        looks_made=sum(step in sizes for step in design.terms.steps[: design.steps_done]),
        remaining=design.remaining,
        stopped=design.stopped,
        effort=_effort(snapshot, design.forecast),
    )
    if (looks := shown_looks(snapshot)) is None:
        return decision
    if not looks:
        return replace(decision, outcome="unfinished")
    last, names = looks[-1], design.systems
    scores = scores_of(snapshot, given_in(snapshot))
    unchanged = (row for row in design.round.cases if row.unchanged) if design.round else ()
    case_of = {row.group: row.case for row in reversed([*snapshot.items, *unchanged])}
    cases = [case_of.get(group, group) for group in design.groups]
    before = [range(len(names)), *(look.remaining for look in looks)]
    failed = {names[each.system] for each in last.floors if each.verdict == "fail"}
    today = [look_after(snapshot, steps, scores) for steps in range(len(looks))]
    both = list(zip(looks, today, strict=True))
    differing = (then.cases for then, now in both if _gist(then) != _gist(now))
    return replace(
        decision,
        outcome="unfinished" if last.outcome == "go_on" else last.outcome,
        winner=None if last.winner is None else names[last.winner],
        failed_floor=tuple(sorted(failed)),
        pairs=_pairs(design, looks, scores, cases),
        looks=tuple(
            ReportedLook(
                sizes.index(look.cases) + 1 if look.boundary else None,
                Traced(look.cases, cases[: look.cases]),
                look.boundary,
                tuple(sorted(names[n] for n in were_in if n not in look.remaining)),
                look.outcome != "go_on",
            )
            for look, were_in in zip(looks, before, strict=False)
        ),
        would_differ_at=next(differing, None),
        ratings_changed=any(_leads(then) != _leads(now) for then, now in both),
        later_cases_reversed=_reversed_later(design, last, scores),
    )


def _leads(look: Look) -> object:
    return [(pair.cases, round(pair.difference, 9)) for pair in look.pairs]


def _gist(look: Look) -> object:
    floors = [(each.system, each.verdict) for each in look.floors]
    return [pair.decided for pair in look.pairs], floors, look.remaining, look.outcome


def _pairs(
    design: DesignTables, looks: list[Look], scores: Array, cases: list[str]
) -> tuple[PairDecided, ...]:
    tested = [look for look in looks if look.boundary]
    found = []
    for place, pair in enumerate(looks[-1].pairs if tested else ()):
        turned = design.terms.aim != "non-inferior" and (pair.decided or pair.difference) < 0
        sign = -1 if turned else 1
        first, second = [design.systems[pair.first], design.systems[pair.second]][::sign]
        gaps = (scores[:, pair.first] - scores[:, pair.second])[: tested[pair.look - 1].cases]
        rated = Traced.of(compress(cases, ~np.isnan(gaps)))
        found.append(
            PairDecided(
                first,
                second,
                lead=lead_of(pair, sign),
                look=pair.look,
                cases=rated if rated == pair.cases else pair.cases,  # if not, ratings have changed
                missing=tested[pair.look - 1].cases - pair.cases,
                decided=bool(pair.decided),
                z=tuple(sign * look.pairs[place].z + 0 for look in tested[: pair.look]),
            )
        )
    ahead = [pair.first for pair in found]
    return tuple(
        sorted(
            found, key=lambda p: (-ahead.count(p.first), p.first, -ahead.count(p.second), p.second)
        )
    )


def _reversed_later(design: DesignTables, last: Look, scores: Array) -> int:
    def against(pair: PairAtLook) -> int:
        gaps = (scores[:, pair.first] - scores[:, pair.second])[
            design.terms.look_sizes[pair.look - 1] :
        ]
        gaps = gaps[~np.isnan(gaps)] + design.terms.margin
        return len(gaps) if pair.decided * gaps.sum() < -1e-9 else 0

    matter = (p for p in last.pairs if {p.first, p.second} <= set(last.remaining) and p.decided)
    if design.terms.aim == "best":
        matter = (pair for pair in matter if last.winner in (pair.first, pair.second))
    return max(map(against, matter), default=0) if last.outcome != "go_on" else 0


def _effort(snapshot: Snapshot, forecast: Forecast) -> Effort:
    """Excluded reviewers' time was spent too."""
    seconds = [review.seconds for review in snapshot.reviews]
    timed = any(seconds) and not snapshot.study.simulated
    hours_each = fmean(seconds) / 3600 if timed else forecast.hours(1)
    return Effort(
        len(seconds), len(seconds) * hours_each, forecast.reviews_in_full * hours_each, timed
    )
