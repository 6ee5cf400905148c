"""Repeated runs of one system on the same cases."""

from collections import defaultdict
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


def pass_rates(
    cases: Sequence[tuple[int, int]], k: int, seed: int, groups: Sequence[str] = ()
) -> PassRates:
    """The chances for k runs drawn without replacement, from each case's (passes, runs).

    Cases of one group are averaged first.
    """
    by_group = defaultdict(list)
    for group, (passes, runs) in zip(groups or range(len(cases)), cases, strict=True):
        if runs >= k:
            ways = comb(runs, k)
            by_group[group].append((1 - comb(runs - passes, k) / ways, comb(passes, k) / ways))
    table = np.array([np.mean(each, axis=0) for each in by_group.values()], float).reshape(-1, 2)
    at_least_one, every_one = proportions(table, np.ones_like(table), seed)
    return PassRates(at_least_one, every_one, len(table), sum(runs < k for _, runs in cases))
