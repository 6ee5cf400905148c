"""Agreement between reviewers, and of each reviewer with themselves, on one question."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from adjudication.report.coding import Coding
from adjudication.report.units import Unit, by_group
from adjudication.stats.agreement import AlphaLabel, Coefficients, alpha_label, measure_agreement
from adjudication.stats.alpha import Level
from adjudication.stats.estimate import Estimate, Floats
from adjudication.stats.interval_agreement import IntervalCoefficients, measure_interval_agreement

FEW_CASES = 30
FEW_FLAGGED_CASES = 20
DOMINANT_SHARE = 0.8


@dataclass(frozen=True)
class Category:
    label: str
    ratings: int  # among the items rated at least twice
    specific_agreement: Estimate


@dataclass(frozen=True)
class Agreement:
    level: Level | Literal["interval"]
    alpha: Estimate
    alpha_label: AlphaLabel | None
    percent_agreement: Estimate  # from 0 to 1
    ac1: Estimate | None  # Numbers have no categories, and so none.
    mean_difference: Estimate | None  # numbers only: how far apart two ratings are, in their unit
    categories: tuple[Category, ...]
    items: int  # with any rating
    pairable_items: int
    pairable_ratings: int
    unpaired_items: int
    items_with_disagreement: int
    cases: int  # with a pairable item
    mirrored: bool  # the counts above are not doubled
    flag: bool
    dominated: bool  # by one category, which can leave alpha low beside high raw agreement
    few_cases: bool
    rare_flag: bool


def between_reviewers(units: list[Unit], coding: Coding, seed: int) -> Agreement:
    cases = [
        [
            [coding.code_of(unit, value) for value in unit.first.values()]
            for unit in group
            if unit.first
        ]
        for group in by_group(units)
    ]
    return _agreement(cases, coding, seed)


def within_reviewers(units: list[Unit], coding: Coding, seed: int) -> Agreement:
    """Each repeat and that reviewer's first rating make one item with two ratings."""
    cases = [
        [
            [coding.code_of(unit, unit.first[reviewer]), coding.code_of(unit, value)]
            for unit in group
            for reviewer, value in sorted(unit.repeat.items())
            if reviewer in unit.first
        ]
        for group in by_group(units)
    ]
    return _agreement(cases, coding, seed)


def _agreement(cases: list[list[list[float]]], coding: Coding, seed: int) -> Agreement:
    """`cases` holds, for each case and each of its items, the codes that it was given."""
    cases = [case for case in cases if case]
    items = sum(map(len, cases))
    paired_cases = [paired for case in cases if (paired := [i for i in case if len(i) >= 2])]
    pairable = [item for case in paired_cases for item in case]
    ratings = Counter(code for item in pairable for code in item)
    cases_using = Counter(
        code for case in paired_cases for code in {c for item in case for c in item}
    )

    found: Coefficients | IntervalCoefficients
    ac1, mean_difference, categories, largest = None, None, [], 0.0
    if coding.level == "interval":
        found = measure_interval_agreement(cases, seed)
        mean_difference = found.mean_difference
    else:
        tables = [_count_table(case, coding) for case in cases]
        found = measure_agreement(tables, len(coding.labels), coding.level, seed)
        ac1 = found.ac1
        for code, label in enumerate(coding.labels):
            # Apart, counts for the first and second answer would mean nothing, or describe systems.
            twins = {code, coding.mirror[code] if coding.mirror else code}
            if code == min(twins):
                count = sum(ratings[twin] for twin in twins)
                categories.append(Category(label, count, found.specific_agreement[code]))
                largest = max(largest, count / len(twins))

    return Agreement(
        level=coding.level,
        alpha=found.alpha,
        alpha_label=None if found.alpha.value is None else alpha_label(found.alpha.value),
        percent_agreement=found.percent_agreement,
        ac1=ac1,
        mean_difference=mean_difference,
        categories=tuple(categories),
        items=items,
        pairable_items=len(pairable),
        pairable_ratings=ratings.total(),
        unpaired_items=items - len(pairable),
        items_with_disagreement=sum(len(set(item)) > 1 for item in pairable),
        cases=len(paired_cases),
        mirrored=bool(coding.mirror),
        flag=coding.flag,
        dominated=bool(pairable) and largest / ratings.total() >= DOMINANT_SHARE,
        few_cases=0 < len(paired_cases) < FEW_CASES,
        rare_flag=coding.flag
        and bool(pairable)
        and min(cases_using[code] for code in range(len(coding.labels))) < FEW_FLAGGED_CASES,
    )


def _count_table(case: list[list[float]], coding: Coding) -> Floats:
    codes = range(len(coding.labels))
    counts = np.array([[item.count(code) for code in codes] for item in case], dtype=np.float64)
    return np.concatenate([counts, counts[:, list(coding.mirror)]]) if coding.mirror else counts
