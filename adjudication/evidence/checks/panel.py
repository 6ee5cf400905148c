"""What the snapshot says of the panel, its objections and its times, against the trail."""

from collections import Counter
from datetime import datetime, timedelta

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence, Plain
from adjudication.evidence.package import Differs

_TRAIL, _LOCK = "the trail", "the lock's commitment"
_A_MOMENT = timedelta(minutes=1)
_A_LONG_DEED = timedelta(hours=1)  # such as a large import


def check_panel(evidence: Evidence) -> str:
    _check_members(evidence)
    _check_exclusions(evidence)
    _check_objections(evidence)
    _check_times(evidence)
    return "The panel, its tests, the reasons for exclusions and the times are the trail's."


def _entries(evidence: Evidence, *actions: str) -> list[Plain]:
    return [entry for entry in evidence.trail if entry["action"] in actions]


def _check_members(evidence: Evidence) -> None:
    rows = {row.reviewer: row for row in evidence.snapshot.reviewers}
    if lacking := {line["reviewer"] for line in evidence.reviews} - rows.keys():
        raise Differs(f"{min(lacking)!r} made a review, but is not on the panel.")
    # A draft may have stopped being a pilot since its key holder joined.
    is_pilot = evidence.protocols[0]["study"]["pilot"]
    joined = {entry["who"] for entry in _entries(evidence, "pilot.joined") if is_pilot}
    unblinded = {name for name, row in rows.items() if row.unblinded}
    require_same("Who rated unblinded", sorted(unblinded), _TRAIL, sorted(joined))
    # A bundle of method 1 also has whoever was invited after the lock.
    last = evidence.records[-1]["trail"]["length"] if evidence.method_version > 1 else None
    added = sum(
        entry["action"] == "member.imported"
        or not {"reviewer", "adjudicator"}.isdisjoint(entry["details"]["roles"])
        for entry in _entries(evidence, "member.added", "member.imported")
        if last is None or entry["number"] <= last
    )
    size = len(evidence.snapshot.reviewers)
    require_same("The size of the panel", size, _TRAIL, added + len(joined))
    tests = {entry["who"]: entry["details"]["passed"] for entry in _entries(evidence, "test.taken")}
    retrained = bool(_entries(evidence, "member.retrained"))
    for name, row in rows.items():
        # After a failed attempt there may be another to come, and retraining voids a pass.
        if row.qualified is not None or (tests.get(name) and not retrained):
            require_same(f"The test of {name}", row.qualified, _TRAIL, tests.get(name))


def _check_exclusions(evidence: Evidence) -> None:
    panel = evidence.snapshot.reviewers
    stated = {r.reviewer: r.excluded_because for r in panel if r.excluded_because is not None}
    entries = _entries(evidence, "member.excluded", "member.included")
    standing = {entry["details"]["member"]: entry["details"].get("reason") for entry in entries}
    reasons = sorted(filter(None, standing.values()))
    require_same("The reasons for exclusions", sorted(stated.values()), _TRAIL, reasons)
    sealed = evidence.openings[-1].get("exclusion_reasons", stated)
    require_same("The reasons for exclusions", stated, _LOCK, sealed)


def _check_objections(evidence: Evidence) -> None:
    """The trail also has those to check items, and lacks those that another's ruling settled."""
    snapshot, what = evidence.snapshot, "The count of unheard objections"
    if (unheard := snapshot.objections_unheard) is None:
        if evidence.method_version > 1:
            raise Differs(f"{what} is missing.")
        return
    require_same(what, unheard, _LOCK, evidence.openings[-1].get("objections_unheard", unheard))
    rulings = Counter(e["details"]["outcome"] for e in _entries(evidence, "objection.ruled"))
    open_or_rejected = snapshot.study.objections - snapshot.study.objections_upheld
    unruled = len(_entries(evidence, "objection.raised")) - rulings.total()
    fewest, most = max(open_or_rejected - rulings["rejected"], 0), min(open_or_rejected, unruled)
    if not fewest <= unheard <= most:
        raise Differs(f"{what} does not fit the rulings in the trail.")


def _check_times(evidence: Evidence) -> None:
    snapshot = evidence.snapshot
    at = {e["details"]["review"]: e["at"] for e in evidence.trail if "review" in e["details"]}
    made = {e["assignment"]: at[e["review"]] for e in evidence.reviews if e["revision"] == 1}
    for row in (*snapshot.reviews, *snapshot.unblinded_reviews):
        entered = made[evidence.links.assignments[row.review]]
        leeway = _A_LONG_DEED if row.imported else _A_MOMENT
        if abs(row.submitted_at - datetime.fromisoformat(entered)) > leeway:
            raise Differs(f"The trail has {row.review} at {entered}, and the snapshot does not.")
    written = evidence.trail[-1]["at"]
    if abs(snapshot.study.taken_at - datetime.fromisoformat(written)) > _A_LONG_DEED:
        raise Differs(f"The trail has the bundle's making at {written}, and the report does not.")
