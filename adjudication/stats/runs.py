"""Repeated runs of one system on the same cases."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb

import numpy as np

from adjudication.stats.estimate import Estimate
from adjudication.stats.means import proportions


@dataclass(frozen=True)
class PassRates:
    at_least_one: Estimate  # pass@k
    every_one: Estimate  # pass^k
    cases: int
    too_few_runs: int  # cases that are left out


def pass_rates(cases: Sequence[tuple[int, int]], k: int, seed: int) -> PassRates:
    """The chances for k runs drawn without replacement, from each case's (passes, runs)."""
    chances = [
        (1 - comb(runs - passes, k) / comb(runs, k), comb(passes, k) / comb(runs, k))
        for passes, runs in cases
        if runs >= k
    ]
    table = np.array(chances, float).reshape(-1, 2)
    at_least_one, every_one = proportions(table, np.ones_like(table), seed)
    return PassRates(at_least_one, every_one, len(chances), len(cases) - len(chances))
