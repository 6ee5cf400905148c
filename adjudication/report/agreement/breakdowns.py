"""One question's agreement in each batch and subgroup."""

from dataclasses import dataclass

import numpy as np

from adjudication.report.agreement.allowance import Allowance
from adjudication.report.agreement.overall import FEW_CASES, items_and_cases
from adjudication.report.ratings.subgroups import Subgrouping
from adjudication.report.ratings.units import Unit
from adjudication.stats.agreement import measure_agreement
from adjudication.stats.estimate import Estimate
from adjudication.stats.ratings import Ratings, Scale

MOST_BATCH_ROWS = 12


@dataclass(frozen=True)
class BreakdownRow:
    label: str
    alpha: Estimate
    percent_agreement: Estimate
    items: int  # with two or more first ratings
    cases: int
    small: bool


@dataclass(frozen=True)
class Breakdown:
    field: str | None  # None for batches
    exploratory: bool
    parts: tuple[BreakdownRow, ...]
    has_intervals: bool
    values_left_out: int = 0
    cases_left_out: int = 0
    cases_without: int = 0


def break_down(
    units: list[Unit],
    ratings: Ratings,
    scale: Scale,
    subgroupings: list[Subgrouping],
    seed: int,
    allowance: Allowance,
) -> tuple[Breakdown, ...]:
    """`ratings` are the units' first ratings."""
    if not ratings.pairable.cases:
        return ()
    items = [unit.item for unit in units if unit.first]

    def measure(labels: list[str], part_of: list[int]) -> tuple[tuple[BreakdownRow, ...], bool]:
        part = np.array(part_of)[ratings.item]
        subsets = [ratings.where(part == place) for place in range(len(labels))]
        affordable = allowance.covers(sum(subset.cases for subset in subsets), len(subsets))
        parts = (
            _part(label, subset, scale, seed if affordable else None)
            for label, subset in zip(labels, subsets, strict=True)
        )
        return tuple(parts), affordable

    found = []
    if len(runs := _runs(sorted({item.batch for item in items}))) > 1:
        run_of = {batch: place for place, run in enumerate(runs) for batch in run}
        labels = [f"Batches {r[0]} to {r[-1]}" if r[1:] else f"Batch {r[0]}" for r in runs]
        found.append(Breakdown(None, False, *measure(labels, [run_of[i.batch] for i in items])))
    for one in subgroupings:
        value_of = {case: n for n, cases in enumerate(one.values.values()) for case in cases}
        measured = measure(list(one.values), [value_of.get(item.case, -1) for item in items])
        left_out = one.values_left_out, one.cases_left_out, one.cases_without
        found.append(Breakdown(one.field, not one.prespecified, *measured, *left_out))
    return tuple(found)


def _runs(batches: list[int]) -> list[list[int]]:
    """Neighbouring batches are pooled when there are too many to read."""
    length = -(-len(batches) // MOST_BATCH_ROWS)
    return [batches[start : start + length] for start in range(0, len(batches), length)]


def _part(label: str, ratings: Ratings, scale: Scale, seed: int | None) -> BreakdownRow:
    found, paired = measure_agreement(ratings, scale, seed), ratings.pairable
    alpha, same, small = found.alpha, found.percent_agreement, paired.cases < FEW_CASES
    return BreakdownRow(label, alpha, same, *items_and_cases(paired), small)
