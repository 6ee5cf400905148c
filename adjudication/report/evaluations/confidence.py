"""What a system's stated confidence is worth."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil

import numpy as np

from adjudication.report.evaluations.figures import (
    CASES,
    SYSTEM,
    Cell,
    Column,
    Evaluation,
    FigureTable,
)
from adjudication.report.evaluations.rated import ByAnswer, Rated, only
from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import Estimate, Floats, divide, undefined

_COVERAGES = (0.1, 0.25, 0.5, 0.75, 0.9, 1)
BINS = 10
Stated = tuple[float, float]  # a confidence, and 1 if the answer passed


def describe(rated: Rated) -> Evaluation | None:
    if not (stated := only(rated.measure("confidence"), rated.passes)):
        return None
    errors: list[dict[str, Cell]] = []
    curve: list[dict[str, Cell]] = []
    for system in rated.systems:
        if own := {a: value for a, value in stated.items() if rated.system_of[a] == system}:
            cases: dict[str, list[Stated]] = defaultdict(list)
            for answer, confidence in own.items():
                cases[rated.group_of[answer]].append((confidence, rated.passes[answer]))
            error, brier = calibration_errors([cases[g] for g in sorted(cases)], rated.seed)
            errors.append({"system": system, "error": error, "brier": brier, "cases": len(cases)})
            curve += _curve(rated, system, own)
    calibration = FigureTable(
        "calibration",
        "Calibration",
        (
            *(SYSTEM, Column("error", "Calibration error", "decimal")),
            *(Column("brier", "Brier score", "decimal"), CASES),
        ),
        errors,
        f"The error is the mean gap between confidence and passing, over {BINS} bins of equal "
        "width. Lower is better for both. Chance alone keeps the error above zero, the more so "
        "in a small study, and its interval errs upwards.",
    )
    risk = FigureTable(
        "risk_coverage",
        "Risk and coverage",
        (
            *(SYSTEM, Column("least", "Least confidence"), Column("coverage", "Answers kept")),
            Column("risk", "Of those, not passing", "percent", plotted=True),
        ),
        curve,
        "If only the answers with at least that confidence were used.",
    )
    lead = (
        f"A confidence is read as the chance that the answer counts as “{rated.plan.pass_label}”."
    )
    return Evaluation("confidence", "Stated confidence", lead, (calibration, risk))


def _curve(rated: Rated, system: str, stated: ByAnswer) -> list[dict[str, Cell]]:
    """Answers of equal confidence are kept or dropped together."""
    ranked = sorted(stated.values(), reverse=True)
    thresholds = {ranked[ceil(round(share * len(ranked), 9)) - 1] for share in _COVERAGES}
    rows: list[dict[str, Cell]] = []
    for least in sorted(thresholds, reverse=True):
        failed = {a: 1 - rated.passes[a] for a, value in stated.items() if value >= least}
        rows.append(
            {
                "system": system,
                "least": f"{100 * least:.3g}%",
                "coverage": f"{len(failed) / len(stated):.0%}",
                "risk": rated.ratio(failed, dict.fromkeys(failed, 1))[system],
            }
        )
    return rows


def calibration_errors(cases: Sequence[Sequence[Stated]], seed: int) -> list[Estimate]:
    """The expected calibration error, over bins of equal width; and the Brier score."""
    if not cases:
        return [undefined("empty_denominator")] * 2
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
