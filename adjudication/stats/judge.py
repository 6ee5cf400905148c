"""How well a model judge matches the experts. A positive is an answer that the experts failed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from adjudication.stats.bootstrap import estimates
from adjudication.stats.estimate import NEGLIGIBLE, Estimate, Floats, clipped, divide, undefined
from adjudication.stats.means import exact_bounds, proportions, summed_by_case
from annotate.errors import Refusal

# Both fail it, they differ either way round, and both pass it: see `estimates`.
_VIRTUAL = np.array([[1, 0, 0, 0], [0, 0.5, 0.5, 0], [0, 0, 0, 1]])
# With fewer of the experts' rarer verdict, a t interval covers too seldom.
_FEWEST_FOR_T = 10


@dataclass(frozen=True)
class Calibration:
    table: dict[str, int]  # tp, fn, fp and tn
    sensitivity: Estimate
    specificity: Estimate
    false_pass_rate: Estimate
    macro_f1: Estimate
    cohen_kappa: Estimate


def calibrate(cases: Sequence[Sequence[tuple[float, float]]], seed: int) -> Calibration:
    """Each answer has the experts' verdict and the judge's, in which 1 passes and 0 fails."""
    counts = np.zeros((len(cases), 4))
    for row, case in zip(counts, cases, strict=True):
        for expert, judge in case:
            row[int(2 * expert + judge)] += 1
    tp, fn, fp, tn = counts.T
    events, totals = np.column_stack([tp, tn, fn]), np.column_stack([tp + fn, tn + fp, tp + fn])
    rates = proportions(events, totals, seed)
    table = dict(zip(("tp", "fn", "fp", "tn"), map(int, counts.sum(axis=0)), strict=True))
    summaries = estimates(counts, _f1_and_kappa, ["no_variation"] * 2, len(counts), seed, _VIRTUAL)
    return Calibration(table, *rates, *summaries)


def _f1_and_kappa(tables: Floats) -> Floats:
    tp, fn, fp, tn = tables.T
    f1 = (divide(2 * tp, 2 * tp + fp + fn) + divide(2 * tn, 2 * tn + fp + fn)) / 2
    kappa = divide(2 * (tp * tn - fn * fp), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
    return np.column_stack([f1, kappa])


def corrected_mean(
    expert: Floats, judged: Floats, judge_only: Floats, *, sampled_at_random: bool
) -> Estimate:
    """Prediction-powered inference with a tuned weight (PPI++), from each case's share of passes.

    `expert` and `judged` are of the same cases, and `judge_only` of the others.
    """
    from scipy.special import stdtrit

    if not sampled_at_random:
        raise Refusal("A judge can be corrected only by cases that were sampled at random.")
    n, others = len(expert), len(judge_only)
    if not (n and others):
        return undefined("empty_denominator")
    spread = (1 + n / others) * np.append(judged, judge_only).var()
    together = ((expert - expert.mean()) * judged).mean()
    weight = float(np.clip(together / spread, 0, 1)) if spread > NEGLIGIBLE else 0.0
    value = clipped(float(expert.mean() + weight * (judge_only.mean() - judged.mean())))
    if n < 3:
        return Estimate(value, ci_reason="few_cases")
    variance = (expert - weight * judged).var() / (n - 2) + weight**2 * judge_only.var() / others
    margin = float(stdtrit(n - 2, 0.975)) * sqrt(variance)
    ends = [clipped(value - margin), clipped(value + margin)]
    if min((expert > 0).sum(), (expert < 1).sum()) < _FEWEST_FOR_T or margin < NEGLIGIBLE:
        ends += exact_bounds(expert.sum(), n, tail=0.025)
    return Estimate(value, (float(min(ends)), float(max(ends))))


def agreement_of(labels: Sequence[tuple[str, str, str]], seed: int) -> list[Estimate]:
    """The share alike, and Cohen's kappa, from each thing's group and its two labels."""
    if not labels:
        return [undefined("no_pairs")] * 2
    groups = np.unique([group for group, *_ in labels], return_inverse=True)[1]
    names, given = np.unique([pair for _, *pair in labels], return_inverse=True)
    size, (ones, others) = len(names), given.reshape(-1, 2).T
    tables = np.zeros((groups.max() + 1, size * size))
    np.add.at(tables, (groups, ones * size + others), 1)

    def figures(sums: Floats) -> Floats:
        shares = (sums / sums.sum(axis=1, keepdims=True)).reshape(-1, size, size)
        same = np.trace(shares, axis1=1, axis2=2)
        chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
        return np.column_stack([same, divide(same - chance, 1 - chance)])

    virtual = _VIRTUAL if size == 2 else None
    _, kappa = estimates(tables, figures, ["no_pairs", "no_variation"], len(tables), seed, virtual)
    alike = tables[:, :: size + 1].sum(axis=1, keepdims=True)
    return [*proportions(alike, tables.sum(axis=1, keepdims=True), seed), kappa]


def gap_between(rows: Sequence[tuple[str, bool, float]], seed: int) -> Estimate:
    """The mean of the values marked True minus that of the rest. Each row begins with its group."""
    counts = ((group, int(first), value, 1) for group, first, value in rows)
    sums = np.stack(summed_by_case((group for group, *_ in rows), 2, counts), axis=2).reshape(-1, 4)

    def gap(each: Floats) -> Floats:
        return divide(each[:, 2:3], each[:, 3:]) - divide(each[:, :1], each[:, 1:2])

    return estimates(sums, gap, ["empty_denominator"], len(sums), seed)[0]
