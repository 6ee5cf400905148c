"""Whether a new version has met the terms that were registered for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from statistics import fmean
from typing import Literal

from adjudication.document.counts import Traced
from adjudication.report.acceptance.cases import NEW, CaseChanges, describe_changes
from adjudication.report.acceptance.gaps import gaps_of
from adjudication.report.decision.describing import Decision
from adjudication.report.evaluations.rated import Rated
from adjudication.snapshot.tables import DesignTables, Snapshot
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, undefined
from adjudication.stats.means import exact_share

Verdict = Literal["accepted", "rejected", "not_shown"]
SLOW_SHARE = 0.05  # of the answers, which may take longer than the limit
_OF_THE_FLOOR: dict[str, Verdict] = {"pass": "accepted", "fail": "rejected"}


@dataclass(frozen=True)
class Term:
    name: Literal["margin", "answers", "watched", "floor", "seconds", "cost"]
    verdict: Verdict
    limit: float
    # The new version's lead, the least that it could be with its gaps, its share of unreviewed
    # watched cases, of severe harm or of slow answers, or its mean cost.
    found: Estimate
    cases: int  # or answers
    unknown: int = 0  # answers that came without their seconds or cost


@dataclass(frozen=True)
class Acceptance:
    verdict: Verdict
    new: str
    baseline: str
    terms: tuple[Term, ...]
    changes: CaseChanges


def describe_acceptance(
    snapshot: Snapshot, decision: Decision | None, rated: Rated
) -> Acceptance | None:
    """Of an unblinded test against a baseline. `snapshot` is as it was taken."""
    design = snapshot.design
    if not (design and decision and design.terms.margin and decision.outcome != "sealed"):
        return None
    changes = describe_changes(snapshot, rated)
    terms = (
        _margin(decision),
        *_answers(snapshot, decision, rated),
        *_watched(changes),
        *_floor(snapshot, design),
        *_resources(snapshot, design, rated),
    )
    verdicts = {term.verdict for term in terms}
    order: tuple[Verdict, ...] = ("rejected", "not_shown", "accepted")
    verdict = next(each for each in order if each in verdicts)
    new, baseline = design.systems
    return Acceptance(verdict, new, baseline, terms, changes)


def _margin(decision: Decision) -> Term:
    margin = decision.design.margin
    if not decision.pairs:
        return Term("margin", "not_shown", margin, undefined("no_shared_cases"), 0)
    [pair] = decision.pairs
    is_worse = pair.lead.ci and pair.lead.ci[1] < -margin
    verdict: Verdict = "accepted" if pair.decided else "rejected" if is_worse else "not_shown"
    return Term("margin", verdict, margin, pair.lead, pair.cases)


def _answers(snapshot: Snapshot, decision: Decision, rated: Rated) -> Iterator[Term]:
    """The looks leave out what has no rating, so a version could pass by failing to answer."""
    margin, span = decision.design.margin, decision.design.span
    for pair in decision.pairs:
        gaps = gaps_of(snapshot, rated, pair.cases + pair.missing)
        if gaps.cases and pair.lead.ci:
            least = (1 - gaps.share) * pair.lead.ci[0] - gaps.share * span
            verdict: Verdict = "accepted" if least > -margin else "not_shown"
            yield Term("answers", verdict, margin, Estimate(least), gaps.cases)


def _watched(changes: CaseChanges) -> Iterator[Term]:
    """A stop does not wait for them, and neither need a lock."""
    due = [each for each in changes.round.watched if not each.unchanged] if changes.round else []
    if left := Traced.of(each.case for each in due if each.status == "not_reviewed"):
        yield Term("watched", "not_shown", 0, Estimate(left / len(due)), left)


def _floor(snapshot: Snapshot, design: DesignTables) -> Iterator[Term]:
    if not (tolerance := snapshot.analysis.harm_tolerance):
        return
    floors = design.looks[-1].look.floors if design.looks else ()
    if not (own := [each for each in floors if each.system == NEW]):
        yield Term("floor", "not_shown", tolerance, undefined("no_shared_cases"), 0)
    for each in own:  # one for each question about harm
        verdict, share = _OF_THE_FLOOR.get(each.verdict), exact_share(each.severe, each.cases)
        yield Term("floor", verdict or "not_shown", tolerance, share, each.cases)


def _resources(snapshot: Snapshot, design: DesignTables, rated: Rated) -> Iterator[Term]:
    """Of all its answers, reviewed or not. One that does not say could be over the limit."""
    stated = snapshot.protocols[0]["design"]
    own = [answer for answer, system in rated.system_of.items() if system == design.systems[NEW]]
    for name in ("seconds", "cost"):
        if not (limit := stated.get(f"max_{name}")):
            continue
        measured = rated.measure(name)
        known = {answer: measured[answer] for answer in own if answer in measured}
        unknown = len(own) - len(known)
        if name == "seconds":
            slow = Traced.of(rated.case_of[a] for a, seconds in known.items() if seconds > limit)
            verdict = _within(slow, slow + unknown, SLOW_SHARE * len(own))
            yield Term(name, verdict, limit, exact_share(slow, len(known)), len(known), unknown)
        else:
            total = sum(known.values())
            verdict = _within(total, inf if unknown else total, limit * len(own))
            mean = Estimate(fmean(known.values())) if known else undefined("no_shared_cases")
            yield Term(name, verdict, limit, mean, len(known), unknown)


def _within(least: float, most: float, allowed: float) -> Verdict:
    allowed *= 1 + NEGLIGIBLE
    return "accepted" if most <= allowed else "rejected" if least > allowed else "not_shown"
