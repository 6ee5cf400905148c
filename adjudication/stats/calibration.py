"""Whether a stated confidence is the chance of being right."""

from collections.abc import Sequence

import numpy as np

from adjudication.stats.estimate import Estimate, Floats, divide, undefined
from adjudication.stats.summed import estimates

BINS = 10
Stated = tuple[float, float]  # a confidence, and 1 if the answer passed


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
