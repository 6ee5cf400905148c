"""Tests of the difference between two systems, and what a family of them says about ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from adjudication.stats.bootstrap import MINIMUM_CASES, percentile_estimate
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, undefined
from adjudication.stats.means import MINIMUM_EVENT_CASES, is_binary

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    cases: int
    test: Literal["paired_t", "mcnemar", "bootstrap_t"]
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
    if error < NEGLIGIBLE:
        return Difference(Estimate(mean, ci_reason="zero_width"), cases, "paired_t", None)
    margin = float(stdtrit(cases - 1, 0.975)) * error
    estimate = Estimate(mean, (mean - margin, mean + margin))
    return Difference(estimate, cases, "paired_t", _two_sided_p(mean / error, cases))


def paired_shares(differences: Floats) -> Difference:
    """For yes or no where reviewers split. Too few cases that differ make a t interval narrow."""
    found = paired_t(differences)
    if found.estimate.ci and (np.abs(differences) > NEGLIGIBLE).sum() < MINIMUM_EVENT_CASES:
        rare = Estimate(found.estimate.value, ci_reason="rare_event")
        return Difference(rare, found.cases, "paired_t", None)
    return found


def mcnemar(differences: Floats) -> Difference:
    """The exact test for per-case differences of one yes or no, each -1, 0 or 1."""
    from scipy.special import bdtr

    estimate = paired_t(differences).estimate
    if not len(differences):
        return Difference(estimate, 0, "mcnemar", None)
    ahead, behind = int((differences > 0).sum()), int((differences < 0).sum())
    if estimate.ci and ahead + behind < MINIMUM_EVENT_CASES:
        estimate = Estimate(estimate.value, ci_reason="rare_event")
    p = 1.0 if ahead == behind else min(1.0, 2 * bdtr(min(ahead, behind), ahead + behind, 0.5))
    return Difference(estimate, len(differences), "mcnemar", float(p))


def paired_change(differences: Floats, *, of_shares: bool) -> Difference:
    """By whichever test suits the per-case differences."""
    if not of_shares:
        return paired_t(differences)
    return mcnemar(differences) if is_binary(np.abs(differences)) else paired_shares(differences)


def bootstrap_t(value: float, replicates: Floats, cases: int, fewest_cases: int) -> Difference:
    """A difference over its bootstrap standard deviation. No interval means no test.

    `cases` were resampled, and the less often seen of the two systems is in `fewest_cases`.
    """
    estimate = percentile_estimate(value, replicates, fewest_cases)
    if not estimate.ci:
        return Difference(estimate, cases, "bootstrap_t", None)
    spread = float(replicates[np.isfinite(replicates)].std(ddof=1))
    return Difference(estimate, cases, "bootstrap_t", _two_sided_p(value / spread, cases))


def bootstrap_differences(
    values: Floats, replicates: Floats, cases: int, own_cases: Sequence[int], decided: Sequence[int]
) -> dict[tuple[int, int], Difference]:
    """For each ordered pair of the systems that `own_cases` counts, the first minus the second.

    `decided` counts each system's cases that were no tie. Four wins among many ties would pass the
    t-test, though a coin gives them one time in eight.
    """
    found = {}
    for i, j in combinations(range(len(own_cases)), 2):
        fewest = min(own_cases[i], own_cases[j])
        one = bootstrap_t(values[i] - values[j], replicates[:, i] - replicates[:, j], cases, fewest)
        if one.estimate.ci and max(decided[i], decided[j]) < MINIMUM_CASES:
            one = replace(
                one, estimate=Estimate(one.estimate.value, ci_reason="rare_event"), p=None
            )
        found[i, j], found[j, i] = one, replace(one, estimate=reverse(one.estimate))
    return found


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjusted p values. A test that could not be made still counts towards the family's size."""
    adjusted: list[float | None] = [None] * len(p_values)
    made = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    highest = 0.0
    for position, (p, index) in enumerate(made):
        highest = max(highest, min(1.0, (len(p_values) - position) * p))
        adjusted[index] = highest
    return adjusted


def non_inferior(lead: Estimate, margin: float) -> bool | None:
    """Whether the interval of a lead rules out trailing by `margin`. None if there is none."""
    return None if lead.ci is None else lead.ci[0] > -margin


def reverse(difference: Estimate) -> Estimate:
    """The second minus the first."""
    if difference.value is None:
        return difference
    # Subtracted, since negating a zero would give −0.0.
    interval = (0 - difference.ci[1], 0 - difference.ci[0]) if difference.ci else None
    return replace(difference, value=0 - difference.value, ci=interval)


def rank_interval(systems: int, better: int, worse: int) -> tuple[int, int]:
    """The ranks open to a system, given how many others are significantly better and worse."""
    return 1 + better, systems - worse


def _two_sided_p(t: float, cases: int) -> float:
    from scipy.special import stdtr

    return float(2 * stdtr(cases - 1, -abs(t)))
