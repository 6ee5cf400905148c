"""Takes excluded reviewers' work out of a snapshot, with everything that rested on it."""

from collections.abc import Iterator
from dataclasses import replace

from adjudication.report.ratings.units import flags_among
from adjudication.snapshot.tables import CANNOT_JUDGE, DisputeRow, FlagRow, Snapshot, VerdictRow

_OF_FIRST_REVIEWS = ("single", "agreement", "mean", "unrated")


def items_losing(snapshot: Snapshot, purpose: str) -> set[str]:
    """The items that were settled with an excluded reviewer's review of this purpose."""
    excluded = snapshot.excluded if snapshot.settled_by == 1 else set()
    return {r.item for r in snapshot.reviews if r.purpose == purpose and r.reviewer in excluded}


def without_excluded(snapshot: Snapshot) -> Snapshot:
    excluded = snapshot.excluded
    if not excluded:
        return snapshot
    lost_first, lost_third = items_losing(snapshot, "first"), items_losing(snapshot, "adjudication")
    reviews = {row.review: row for row in snapshot.reviews if row.reviewer not in excluded}
    kept = replace(
        snapshot,
        items=tuple(
            replace(item, state="disputed")
            if item.item in lost_third and item.state != "waiting"
            else item
            for item in snapshot.items
        ),
        reviews=tuple(reviews.values()),
        ratings=tuple(row for row in snapshot.ratings if row.review in reviews),
        verdicts=tuple(_standing_verdicts(snapshot, lost_first, lost_third)),
        late_flags=_standing_flags(snapshot, excluded),
        guesses=tuple(row for row in snapshot.guesses if row.reviewer not in excluded),
    )
    return replace(kept, disputes=tuple(_standing_disputes(kept, lost_first, lost_third)))


def _standing_flags(snapshot: Snapshot, excluded: set[str]) -> tuple[FlagRow, ...]:
    """Their escalating harm goes to a third expert like anyone's, and counts until then."""
    if snapshot.settled_by == 1:
        return tuple(row for row in snapshot.late_flags if row.reviewer not in excluded)
    theirs = (row for row in snapshot.reviews if row.reviewer in excluded)
    return (*snapshot.late_flags, *flags_among(snapshot, theirs))


def _standing_verdicts(
    snapshot: Snapshot, lost_first: set[str], lost_third: set[str]
) -> Iterator[VerdictRow]:
    severe_from = {q.name: q.severe_threshold for q in snapshot.questions if q.type == "harm"}
    for verdict in snapshot.verdicts:
        if verdict.item in lost_third:
            stands = verdict.item not in lost_first and verdict.method in _OF_FIRST_REVIEWS
        elif verdict.item in lost_first:
            # A third expert's final word may be the only record of their own severe flag.
            stands = verdict.method == "unanswerable" or (
                verdict.method == "adjudication"
                and verdict.question in severe_from
                and verdict.value != CANNOT_JUDGE
                and float(verdict.value or 0) >= severe_from[verdict.question]
            )
        else:
            stands = True
        if stands:
            yield verdict


def _standing_disputes(
    kept: Snapshot, lost_first: set[str], lost_third: set[str]
) -> Iterator[DisputeRow]:
    firsts = (row for row in kept.reviews if row.purpose == "first")
    still_flagged = {flag.item for flag in flags_among(kept, firsts)}
    for dispute in kept.disputes:
        if dispute.item in lost_third:
            dispute = replace(dispute, second_stage=False, reason="")
        if dispute.item not in lost_first:
            yield dispute
        elif dispute.harm and dispute.item in still_flagged:
            yield replace(dispute, disagreement=False)
