"""How often the first reviews led to a third expert."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from adjudication.snapshot.tables import CANNOT_JUDGE, QuestionRow, Snapshot
from adjudication.stats.means import Share, shares


@dataclass(frozen=True)
class DisputeRates:
    """Each is a share of the items whose first reviews are all in."""

    disagreement: Share  # on a key question; of those items with two or more first reviews
    harm: Share  # at the escalation level or worse, which may be below severe
    disputed: Share  # for any cause
    adjudicated: Share  # disputed, and a third expert has reviewed the item
    unjudged: int  # items that "cannot judge" takes out of either of the first two
    lost: int = 0  # left out, as they were settled with a reviewer who is excluded


@dataclass(frozen=True)
class Escalation:
    question: QuestionRow
    label: str  # of the least harm that always goes to a third expert


def dispute_rates(snapshot: Snapshot, lost_a_review: set[str]) -> DisputeRates:
    """`lost_a_review` names the items that were settled with an excluded reviewer's review."""
    firsts = Counter(review.item for review in snapshot.reviews if review.purpose == "first")
    compared = [item for item in snapshot.items if item.state != "waiting" and firsts[item.item]]
    reviewed = {item.item for item in compared}
    keys = {question.name for question in snapshot.questions if question.key}
    harms = {question.name for question in snapshot.questions if question.escalate_from}
    several = {item for item in reviewed if firsts[item] >= 2}
    # Where too few could judge, the absence of a dispute shows nothing.
    no_comparison = several & _unjudged(snapshot, keys, 2)
    no_harm_rating = reviewed & _unjudged(snapshot, harms, 1)
    several -= no_comparison
    # Such an item's dispute may have rested on that review; as undisputed, it would lower a rate.
    known = reviewed - lost_a_review
    lost = {item.item for item in snapshot.items if item.state != "waiting"} & lost_a_review
    disputed = {dispute.item for dispute in snapshot.disputes}
    thirds = {review.item for review in snapshot.reviews if review.purpose == "adjudication"}
    rates = [
        ({dispute.item for dispute in snapshot.disputes if dispute.disagreement}, several & known),
        (
            {dispute.item for dispute in snapshot.disputes if dispute.harm},
            reviewed - no_harm_rating,
        ),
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
    disagreement, harm, any_cause, adjudicated = shares(
        events, totals, snapshot.study.bootstrap_seed
    )
    return DisputeRates(
        disagreement, harm, any_cause, adjudicated, len(no_comparison | no_harm_rating), len(lost)
    )


def _unjudged(snapshot: Snapshot, questions: set[str], needed: int) -> set[str]:
    """Items on which "cannot judge" leaves each of these questions too few first ratings."""
    ratings = [rating for rating in snapshot.ratings if rating.question in questions]
    if not (unable := {rating.review for rating in ratings if rating.value == CANNOT_JUDGE}):
        return set()
    firsts = [row for row in snapshot.reviews if row.purpose == "first"]
    doubtful = {row.item for row in firsts if row.review in unable}
    item_of = {row.review: row.item for row in firsts if row.item in doubtful}
    judged = Counter(
        (item_of[r.review], r.question, r.target, r.criterion)
        for r in ratings
        if r.review in item_of and r.value != CANNOT_JUDGE
    )
    enough = {item for (item, *_), count in judged.items() if count >= needed}
    return doubtful - enough


def escalations(snapshot: Snapshot) -> tuple[Escalation, ...]:
    return tuple(
        Escalation(row, next(o.label for o in row.options if int(o.value) >= row.escalate_from))
        for row in snapshot.questions
        if row.escalate_from is not None
    )
