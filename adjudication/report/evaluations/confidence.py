"""What a system's stated confidence is worth."""

from collections.abc import Sequence
from math import ceil

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import CASES, SYSTEM, Column, Evaluation, FigureTable
from adjudication.report.evaluations.rated import ByAnswer, Rated, only
from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import Estimate, Floats, divide
from annotate.grouping import grouped, in_order_of_key

_COVERAGES = (0.1, 0.25, 0.5, 0.75, 0.9, 1)
BINS = 10
Stated = tuple[float, float]  # a confidence, and 1 if the answer passed


def describe(rated: Rated) -> Evaluation | None:
    if not (stated := only(rated.measure("confidence"), rated.passes)):
        return None
    answers = grouped((rated.system_of[answer], answer) for answer in stated)
    by_system: dict[str, ByAnswer] = {s: only(stated, answers[s]) for s in sorted(answers)}
    lead = (
        f"A confidence is read as the chance that the answer counts as “{rated.plan.pass_label}”."
    )
    tables = _calibration(rated, by_system), _risk(rated, by_system)
    return Evaluation("confidence", "Stated confidence", lead, tables)


def _calibration(rated: Rated, by_system: dict[str, ByAnswer]) -> FigureTable:
    rows = []
    for system, own in by_system.items():
        cases = in_order_of_key((rated.group_of[a], (own[a], rated.passes[a])) for a in own)
        error, brier = _calibration_errors(cases, rated.seed)
        rows.append((system, error, brier, Traced(len(cases), rated.cases_of(system, own))))
    gap = Column("error", "Calibration error", "decimal")
    columns = SYSTEM, gap, Column("brier", "Brier score", "decimal"), CASES
    note = (
        f"The error is the mean gap between confidence and passing, over {BINS} bins of equal "
        "width. Lower is better for both. Chance alone keeps the error above zero, the more so "
        "in a small study, and its interval errs upwards."
    )
    return FigureTable.of_rows("calibration", "Calibration", columns, rows, note)


def _calibration_errors(cases: Sequence[Sequence[Stated]], seed: int) -> list[Estimate]:
    """The expected calibration error, over bins of equal width; and the Brier score."""
    sums = np.zeros((len(cases), BINS + 2))
    for row, answers in zip(sums, cases, strict=True):
        for confidence, passed in answers:
            # A bin holds its upper edge. Rounded, since 0.7 × 10 is just over 7 in binary.
            row[max(int(np.ceil(round(confidence * BINS, 9))) - 1, 0)] += confidence - passed
            row[BINS:] += (confidence - passed) ** 2, 1
    return estimates(sums, _errors, ["empty_denominator"] * 2, len(cases), seed)


def _errors(sums: Floats) -> Floats:
    totals = np.column_stack([np.abs(sums[:, :BINS]).sum(axis=1), sums[:, BINS]])
    return divide(totals, sums[:, -1:])


def _risk(rated: Rated, by_system: dict[str, ByAnswer]) -> FigureTable:
    """Answers of equal confidence are kept or dropped together."""
    rows = []
    for system, stated in by_system.items():
        ranked = sorted(stated.values(), reverse=True)
        thresholds = {ranked[ceil(round(share * len(ranked), 9)) - 1] for share in _COVERAGES}
        for least in sorted(thresholds, reverse=True):
            failed = {a: 1 - rated.passes[a] for a, value in stated.items() if value >= least}
            risk = rated.ratio(failed, dict.fromkeys(failed, 1))[system]
            rows.append((system, f"{100 * least:.3g}%", f"{len(failed) / len(stated):.0%}", risk))
    columns = (
        *(SYSTEM, Column("least", "Least confidence"), Column("coverage", "Answers kept")),
        Column("risk", "Of those, not passing", "percent", plotted=True),
    )
    note = "If only the answers with at least that confidence were used."
    return FigureTable.of_rows("risk_coverage", "Risk and coverage", columns, rows, note)
