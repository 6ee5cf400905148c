"""Agreement between reviewers, and of each reviewer with themselves, on one question."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from adjudication.report.harm import severe_threshold
from adjudication.report.units import CHOICES_OF_ANSWER, Unit, answer_of, by_group
from adjudication.snapshot.tables import QuestionRow, Value
from adjudication.stats.agreement import AlphaLabel, alpha_label, measure_agreement
from adjudication.stats.alpha import Level
from adjudication.stats.estimate import Estimate, Floats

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
    level: Level
    alpha: Estimate
    alpha_label: AlphaLabel | None
    percent_agreement: Estimate  # from 0 to 1
    ac1: Estimate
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


@dataclass(frozen=True)
class Coding:
    """How a question's values become numbered categories."""

    labels: tuple[str, ...]
    category_of: Callable[[Unit, Value], int]
    level: Level = "nominal"
    flag: bool = False
    mirrored: bool = False  # categories 0 and 1 are the two answers, in no meaningful order


def coding_for(question: QuestionRow, units: list[Unit], systems: dict[str, str]) -> Coding:
    if question.type == "preference":
        return _preference_coding(question, units, systems)
    position = {option.value: index for index, option in enumerate(question.options)}
    return Coding(
        labels=tuple(option.label for option in question.options),
        category_of=lambda _, value: position[value],
        level="ordinal" if question.type in ("scale", "harm") else "nominal",
        flag=question.type == "yes_no",
    )


def severe_harm_coding(question: QuestionRow) -> Coding:
    threshold = severe_threshold(question)
    return Coding(
        labels=("Not severe", "Severe"),
        category_of=lambda _, value: int(int(value) >= threshold),
        flag=True,
    )


def between_reviewers(units: list[Unit], coding: Coding, seed: int) -> Agreement:
    cases = [
        [
            [coding.category_of(unit, value) for value in unit.first.values()]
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
            [coding.category_of(unit, unit.first[reviewer]), coding.category_of(unit, value)]
            for unit in group
            for reviewer, value in sorted(unit.repeat.items())
            if reviewer in unit.first
        ]
        for group in by_group(units)
    ]
    return _agreement(cases, coding, seed)


def _preference_coding(question: QuestionRow, units: list[Unit], systems: dict[str, str]) -> Coding:
    undecided = [option for option in question.options if option.value not in CHOICES_OF_ANSWER]
    undecided_labels = tuple(option.label for option in undecided)
    values: list[Value] = [*CHOICES_OF_ANSWER, *(option.value for option in undecided)]

    def system_of(unit: Unit, target: Value) -> str | None:
        return systems.get(answer_of(unit.item, target) or "")

    names = sorted(set(systems.values()))
    always_the_same_two = len(names) == 2 and all(
        {system_of(unit, target) for target in CHOICES_OF_ANSWER} == set(names) for unit in units
    )
    if not always_the_same_two:
        return Coding(
            labels=("One of the two answers", "", *undecided_labels),
            category_of=lambda _, value: values.index(value),
            mirrored=True,
        )

    def category_of(unit: Unit, value: Value) -> int:
        chosen = system_of(unit, value)
        return values.index(value) if chosen is None else names.index(chosen)

    return Coding((*names, *undecided_labels), category_of)


def _agreement(cases: list[list[list[int]]], coding: Coding, seed: int) -> Agreement:
    """`cases` holds, for each case and each of its items, the categories that it was given."""
    cases = [case for case in cases if case]
    coefficients = measure_agreement(
        [_count_table(case, coding) for case in cases], len(coding.labels), coding.level, seed
    )
    items = sum(map(len, cases))
    paired_cases = [paired for case in cases if (paired := [i for i in case if len(i) >= 2])]
    pairable = [item for case in paired_cases for item in case]
    ratings = Counter(category for item in pairable for category in item)
    cases_using = Counter(
        category for case in paired_cases for category in {c for item in case for c in item}
    )

    shown = list(range(len(coding.labels)))
    largest = max(ratings.values(), default=0.0)
    if coding.mirrored:
        # Apart, the counts of first and second answers would mean nothing, or describe systems.
        ratings[0] += ratings.pop(1, 0)
        shown.remove(1)
        largest = max(ratings[0] / 2, max((ratings[c] for c in shown[1:]), default=0))

    alpha = coefficients.alpha
    return Agreement(
        level=coding.level,
        alpha=alpha,
        alpha_label=None if alpha.value is None else alpha_label(alpha.value),
        percent_agreement=coefficients.percent_agreement,
        ac1=coefficients.ac1,
        categories=tuple(
            Category(coding.labels[c], ratings[c], coefficients.specific_agreement[c])
            for c in shown
        ),
        items=items,
        pairable_items=len(pairable),
        pairable_ratings=ratings.total(),
        unpaired_items=items - len(pairable),
        items_with_disagreement=sum(len(set(item)) > 1 for item in pairable),
        cases=len(paired_cases),
        mirrored=coding.mirrored,
        flag=coding.flag,
        dominated=bool(pairable) and largest / ratings.total() >= DOMINANT_SHARE,
        few_cases=0 < len(paired_cases) < FEW_CASES,
        rare_flag=coding.flag
        and bool(pairable)
        and min(cases_using[c] for c in shown) < FEW_FLAGGED_CASES,
    )


def _count_table(case: list[list[int]], coding: Coding) -> Floats:
    categories = len(coding.labels)
    counts = np.array([np.bincount(item, minlength=categories) for item in case], dtype=np.float64)
    if coding.mirrored:
        return np.concatenate([counts, counts[:, [1, 0, *range(2, categories)]]])
    return counts
