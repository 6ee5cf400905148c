"""Repeated runs of a system on one case."""

from collections import defaultdict
from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from adjudication.document.counts import Traced
from adjudication.report.evaluations.figures import (
    CASES,
    SYSTEM,
    Column,
    Evaluation,
    FigureTable,
    Row,
)
from adjudication.report.evaluations.rated import Rated
from adjudication.report.evaluations.variants import by_lineage
from adjudication.stats.estimate import Estimate
from adjudication.stats.means import proportions

_SHOWN_KS = (1, 2, 3, 4, 5, 8, 10, 16, 20, 32, 50)


class PassRates(NamedTuple):
    at_least_one: Estimate  # pass@k
    every_one: Estimate  # pass^k
    cases: int
    too_few_runs: int  # cases that are left out


def describe(rated: Rated) -> Evaluation | None:
    tallies, groups, firsts = defaultdict(list), defaultdict(list), defaultdict(list)
    for (system, _), answers in sorted(by_lineage(rated, rated.passes).items(), key=lambda x: x[1]):
        tallies[system].append((int(sum(rated.passes[a] for a in answers)), len(answers)))
        groups[system].append(rated.group_of[answers[0]])
        firsts[system].append((answers[0], len(answers)))
    most = {system: max(runs for _, runs in cases) for system, cases in sorted(tallies.items())}
    if max(most.values(), default=0) < 2:
        return None

    def row(system: str, k: int) -> Row:
        found = pass_rates(tallies[system], k, rated.seed, groups[system])
        enough = rated.cases_of(system, (one for one, runs in firsts[system] if runs >= k))
        too_few = rated.count(one for one, runs in firsts[system] if runs < k)
        return system, k, found.at_least_one, found.every_one, Traced(found.cases, enough), too_few

    rows = [
        row(system, k)
        for system, runs in most.items()
        for k in sorted({runs, *(k for k in _SHOWN_KS if k < runs)})
    ]
    columns = (
        *(SYSTEM, Column("k", "Runs, k", "count")),
        Column("at_least_one", "At least one (pass@k)", "percent"),
        Column("every_one", "Every one (pass^k)", "percent"),
        *(CASES, Column("too_few_runs", "Left out, with fewer runs", "count")),
    )
    table = FigureTable.of_rows("pass_at_k", f"“{rated.plan.pass_label}” in k runs", columns, rows)
    lead = "A patient gets one answer, so the figure that matters is pass@1, at k = 1."
    return Evaluation("runs", "Repeated runs", lead, (table,))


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
