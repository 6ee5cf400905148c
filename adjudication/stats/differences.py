"""Tests of the difference between two systems, and Holm's correction for a family of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, undefined
from adjudication.stats.means import is_binary

SIGNIFICANCE = 0.05
# With fewer cases that differ, a t interval for a difference of shares is too narrow.
MINIMUM_EVENT_CASES = 5


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    cases: int
    test: Literal["paired_t", "mcnemar", "score"]
    p: float | None  # two-sided; None where the estimate says why no test is possible


def paired_t(differences: Floats) -> Difference:
    """The mean of per-case differences."""
    from scipy.special import stdtrit

    cases = len(differences)
    if not cases:
        return Difference(undefined("no_shared_cases"), 0, "paired_t", None)
    mean = float(differences.mean())
    if cases < 2:
        return Difference(Estimate(mean, ci_reason="few_cases"), cases, "paired_t", None)
    error = float(differences.std(ddof=1) / np.sqrt(cases))
    differing = int((np.abs(differences) > NEGLIGIBLE).sum())
    if error < NEGLIGIBLE:
        constant = Estimate(mean, ci_reason="zero_width")
        return Difference(constant, cases, "paired_t", t_test(np.inf, cases, differing))
    margin = float(stdtrit(cases - 1, 0.975)) * error
    estimate = Estimate(mean, (mean - margin, mean + margin))
    return Difference(estimate, cases, "paired_t", t_test(mean / error, cases, differing))


def t_test(t: float, cases: int, differing: int) -> float:
    """Two-sided, and never below a coin's chance of sending all that differ one way."""
    from scipy.special import stdtr

    return min(1.0, max(float(2 * stdtr(cases - 1, -abs(t))), 2.0 ** (1 - differing)))


def paired_shares(differences: Floats) -> Difference:
    """For yes or no where reviewers split."""
    found = paired_t(differences)
    if found.estimate.ci and (np.abs(differences) > NEGLIGIBLE).sum() < MINIMUM_EVENT_CASES:
        return replace(found, estimate=Estimate(found.estimate.value, ci_reason="rare_event"))
    return found


def mcnemar(differences: Floats) -> Difference:
    """The exact test for per-case differences of one yes or no, each -1, 0 or 1."""
    from scipy.special import bdtr

    estimate = paired_shares(differences).estimate
    if not len(differences):
        return Difference(estimate, 0, "mcnemar", None)
    ahead, behind = int((differences > 0).sum()), int((differences < 0).sum())
    p = 1.0 if ahead == behind else min(1.0, 2 * bdtr(min(ahead, behind), ahead + behind, 0.5))
    return Difference(estimate, len(differences), "mcnemar", float(p))


def paired_change(differences: Floats, *, of_shares: bool) -> Difference:
    """By whichever test suits the per-case differences."""
    if not of_shares:
        return paired_t(differences)
    return mcnemar(differences) if is_binary(np.abs(differences)) else paired_shares(differences)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted p values. A test that could not be made still counts towards the family's size."""
    adjusted: list[float | None] = [None] * len(p_values)
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for position, (p, index) in enumerate(made):
        highest = max(highest, min(1.0, (len(p_values) - position) * p))
        adjusted[index] = highest
    return adjusted


def reverse(difference: Estimate) -> Estimate:
    """The second minus the first."""
    if difference.value is None:
        return difference
    # Subtracted, since negating a zero would give −0.0.
    interval = (0 - difference.ci[1], 0 - difference.ci[0]) if difference.ci else None
    return replace(difference, value=0 - difference.value, ci=interval)
