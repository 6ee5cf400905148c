"""How often the first reviews led to a third expert."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from adjudication.snapshot.tables import QuestionRow, Snapshot
from adjudication.stats.means import Share, shares


@dataclass(frozen=True)
class DisputeRates:
    """Each is a share of the items whose first reviews are all in."""

    disagreement: Share  # on a key question; of those items with two or more first reviews
    harm: Share  # at the escalation level or worse, which may be below severe
    disputed: Share  # for any cause
    adjudicated: Share  # disputed, and a third expert has reviewed the item


@dataclass(frozen=True)
class Escalation:
    question: QuestionRow
    label: str  # of the least harm that always goes to a third expert


def dispute_rates(snapshot: Snapshot, lost_a_review: set[str]) -> DisputeRates:
    """`lost_a_review` names the items that had a first review by an excluded reviewer."""
    firsts = Counter(review.item for review in snapshot.reviews if review.purpose == "first")
    compared = [item for item in snapshot.items if item.state != "waiting" and firsts[item.item]]
    reviewed = {item.item for item in compared}
    several = {item for item in reviewed if firsts[item] >= 2}
    # Such an item's dispute may have rested on that review; as undisputed, it would lower a rate.
    known = reviewed - lost_a_review
    disputed = {dispute.item for dispute in snapshot.disputes}
    thirds = {review.item for review in snapshot.reviews if review.purpose == "adjudication"}
    rates = [
        ({dispute.item for dispute in snapshot.disputes if dispute.disagreement}, several & known),
        ({dispute.item for dispute in snapshot.disputes if dispute.harm}, reviewed),
        (disputed, known),
        (disputed & thirds, known),
    ]
    rows = {group: row for row, group in enumerate(sorted({item.group for item in compared}))}
    events, totals = np.zeros((2, len(rows), len(rates)))
    for item in compared:
        for column, (happened, among) in enumerate(rates):
            if item.item in among:
                events[rows[item.group], column] += item.item in happened
                totals[rows[item.group], column] += 1
    return DisputeRates(*shares(events, totals, snapshot.study.bootstrap_seed))


def escalations(snapshot: Snapshot) -> tuple[Escalation, ...]:
    return tuple(
        Escalation(row, next(o.label for o in row.options if int(o.value) >= row.escalate_from))
        for row in snapshot.questions
        if row.escalate_from is not None
    )
