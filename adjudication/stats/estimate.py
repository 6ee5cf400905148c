from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# Floats in rows and columns, dense or sparse. The type stubs cannot follow products of the two.
Grid = Any

Reason = Literal[
    "no_pairs",
    "no_variation",
    "empty_denominator",
    "not_compared",
    "not_converged",
    "no_shared_cases",
    "one_source",
    "source_missing",
]
IntervalReason = Literal["few_cases", "undefined_replicates", "zero_width", "rare_event"]

# Spreads below this are rounding error, not variation.
NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Estimate:
    value: float | None
    ci: tuple[float, float] | None = None  # two-sided, 95%
    reason: Reason | None = None  # why there is no value
    ci_reason: IntervalReason | None = None  # why a value has no interval
    dropped_replicates: int = 0  # bootstrap replicates in which the figure was undefined


def undefined(reason: Reason) -> Estimate:
    return Estimate(None, reason=reason)


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """NaN where the denominator is zero. NaN marks "undefined" in arrays, never in an Estimate."""
    usable = np.abs(denominator) > NEGLIGIBLE
    return np.where(usable, numerator / np.where(usable, denominator, 1.0), np.nan)


def clipped(mean: float) -> float:
    """Only a mean is clipped: clipping each score would forgive the worst answers."""
    return min(max(mean, 0), 1)
