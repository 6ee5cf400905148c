"""How often the first reviews led to a third expert."""

from dataclasses import dataclass

import numpy as np

from adjudication.snapshot.tables import Snapshot
from adjudication.stats.means import Share, shares


@dataclass(frozen=True)
class DisputeRates:
    """Each is a share of the items whose first reviews are all in."""

    disagreement: Share  # on a key question
    harm: Share
    disputed: Share  # for any cause
    adjudicated: Share  # a third expert has reviewed the item


def dispute_rates(snapshot: Snapshot) -> DisputeRates:
    kinds = [
        {dispute.item for dispute in snapshot.disputes if dispute.disagreement},
        {dispute.item for dispute in snapshot.disputes if dispute.harm},
        {dispute.item for dispute in snapshot.disputes},
        {review.item for review in snapshot.reviews if review.purpose == "adjudication"},
    ]
    compared = [item for item in snapshot.items if item.state != "waiting"]
    rows = {group: row for row, group in enumerate(sorted({item.group for item in compared}))}
    events, totals = np.zeros((2, len(rows), len(kinds)))
    for item in compared:
        events[rows[item.group]] += [item.item in kind for kind in kinds]
        totals[rows[item.group]] += 1
    return DisputeRates(*shares(events, totals, snapshot.study.bootstrap_seed))
