"""Whether reviewers agree with their colleagues, with themselves and with the check items."""

from collections.abc import Sequence

import numpy as np

from adjudication.monitoring.quality.measure import ENOUGH_OF_FEW, RARE, Flag, Measure, Shares
from adjudication.monitoring.quality.work import Work
from adjudication.snapshot.tables import ReviewerRow
from adjudication.stats.estimate import divide

AGREEMENT_GAP = 0.15
CONSISTENCY_GAP = 0.25
ENOUGH_CHECKS = 5
EXPECTED_PASS_RATE = 0.8
RARE_CHECKS = 5 * RARE  # Few counts are possible, and the expected rate is already generous.


def agreement(work: Work) -> dict[str, Measure]:
    among_others = _agreement_among_others(work)
    measures = {}
    for name, rows in work.firsts.items():
        own = Shares.of(work.agreement[rows])
        if not own.count:
            measures[name] = Measure.missing("no item shared with a co-reviewer")
            continue
        panel, flag = among_others[name], None
        if own.clearly_below(panel, AGREEMENT_GAP):
            sentence = (
                f"Gave the same response as co-reviewers {own.mean:.0%} of the time, on "
                f"{own.count:,} items. The others agree {panel.mean:.0%} of the time."
            )
            flag = Flag("agreement", sentence, "retraining")
        measures[name] = own.measure(panel.mean, flag)
    return measures


def _agreement_among_others(work: Work) -> dict[str, Shares]:
    """For each reviewer, the panel's agreement item by item, as if they had not taken part."""
    on_panel = work.by(work.panel)
    sums, counts = (part * on_panel for part in work.agreement_sums)
    item_sums, item_counts = (
        np.bincount(work.item, part).astype(np.float64) for part in (sums, counts)
    )
    by_item = divide(item_sums, item_counts)
    # An item holds each pair of reviews twice, once from either side.
    without = divide(item_sums[work.item] - 2 * sums, item_counts[work.item] - 2 * counts)
    everyone = Shares.of(by_item)
    return {
        name: everyone - Shares.of(by_item[work.item[rows]]) + Shares.of(without[rows])
        for name, rows in work.firsts.items()
    }


def consistency(work: Work) -> dict[str, Measure]:
    repeats = {name: _repeats(work, name) for name in work.rows}
    measures = {}
    for name, own in repeats.items():
        if not own.count:
            measures[name] = Measure.missing("no repeat yet")
            continue
        panel = sum((repeats[other] for other in sorted(work.panel - {name})), Shares())
        flag = None
        if own.clearly_below(panel, CONSISTENCY_GAP, ENOUGH_OF_FEW):
            sentence = (
                f"Gave their own earlier response {own.mean:.0%} of the time, on {own.count:,} "
                f"hidden repeats. The others did {panel.mean:.0%} of the time."
            )
            flag = Flag("consistency", sentence, "retraining")
        measures[name] = own.measure(panel.mean, flag)
    return measures


def _repeats(work: Work, name: str) -> Shares:
    firsts = {work.item[row]: row for row in work.firsts[name]}
    pairs = [
        (row, firsts[work.item[row]])
        for row in work.rows[name]
        if work.reviews[row].purpose == "repeat" and work.item[row] in firsts
    ]
    return Shares.of(work.share_the_same(*np.array(pairs, dtype=np.intp).reshape(-1, 2).T))


def checks(row: ReviewerRow, everyone: Sequence[ReviewerRow]) -> Measure:
    if not row.checks_done:
        return Measure.missing("no check item yet")
    others = [r for r in everyone if r.reviewer != row.reviewer and r.excluded_because is None]
    panel = Shares(sum(r.checks_passed for r in others), sum(r.checks_done for r in others)).mean
    # Checks that everyone fails say more about the checks.
    expected = EXPECTED_PASS_RATE if panel is None else min(EXPECTED_PASS_RATE, panel)
    own, flag = Shares(row.checks_passed, row.checks_done), None
    if own.count >= ENOUGH_CHECKS and own.chance_of_so_few(expected) <= RARE_CHECKS:
        sentence = f"Passed {row.checks_passed:,} of {row.checks_done:,} hidden check items."
        flag = Flag("checks", sentence, "retraining")
    return own.measure(panel, flag)
