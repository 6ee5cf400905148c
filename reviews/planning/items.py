"""Which answers, or pairs of answers, are reviewed, and how often."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import comb
from random import Random
from typing import Literal

from annotate.errors import Refusal
from reviews.design.terms import LEAST_DOUBLED, doubles_due, matched_places
from reviews.protocol.planning import PlanningSection


@dataclass(frozen=True, slots=True)
class PlannedAnswer:
    answer: int
    system: int
    is_new: bool = True  # An old answer is only planned beside a new one.
    barred: frozenset[int] = frozenset()  # members who may not see it in any role


@dataclass(frozen=True, slots=True)
class PlannedCase:
    case: int
    answers: tuple[PlannedAnswer, ...]
    barred: frozenset[int] = frozenset()
    fit: Mapping[int, int] = field(default_factory=dict)  # preferences met, 0 to 2, by member


@dataclass(frozen=True, slots=True)
class PlannedItem:
    case: int
    answers: tuple[PlannedAnswer, ...]  # one, or a pair in random order
    reviews: int


@dataclass(frozen=True)
class Lot:
    """Some cases of a study with an aim."""

    systems: Sequence[int]  # those that are still in
    matchings: int  # 0 where one answer is shown at a time
    all_twice: bool
    items_before: int
    doubled_before: int
    least_doubled: int = LEAST_DOUBLED
    watched: Sequence[int] = ()  # cases that are rated twice in any event


Shown = tuple[PlannedAnswer, ...]


def count_items(
    new: int,
    old: int,
    *,
    pairwise: bool,
    baseline: Literal["unused", "new", "old", "missing"] = "unused",
) -> int:
    """A case's possible items, before sampling. The counts include the baseline's answer."""
    if not pairwise:
        return new
    every_pair = comb(new, 2) + new * old
    return {"unused": every_pair, "new": new + old - 1, "old": new, "missing": 0}[baseline]


def items_within(review_budget: int, settings: PlanningSection) -> int:
    """The most items that a number of first reviews pays for."""
    items = int(review_budget / (settings.reviews_per_item + settings.double_share)) + 1
    while _reviews_of(items, settings) > review_budget:
        items -= 1
    return items


def check_budget(systems: int, review_budget: int, settings: PlanningSection) -> None:
    if review_budget < (needed := _reviews_of(systems - 1, settings)):
        raise Refusal(
            f"A review budget of {review_budget:,} cannot link {systems:,} systems by "
            f"comparisons, so they could not be ranked. Raise it to at least {needed:,}."
        )


def possible_items(case: PlannedCase, *, pairwise: bool, baseline: int | None) -> list[Shown]:
    if not pairwise:
        return [(answer,) for answer in case.answers if answer.is_new]
    return [
        (one, other)
        for one, other in combinations(case.answers, 2)
        if (one.is_new or other.is_new) and baseline in (None, one.system, other.system)
    ]


def items_of_lot(cases: Sequence[PlannedCase], lot: Lot, chance: Random) -> list[PlannedItem]:
    chosen: dict[int, list[Shown]] = {}
    for case in cases:
        answers = [answer for answer in case.answers if answer.system in lot.systems]
        chance.shuffle(answers)
        pairs = matched_places(len(answers), lot.matchings)
        matched: list[Shown] = [(answers[one], answers[other]) for one, other in pairs]
        chosen[case.case] = matched if lot.matchings else [(answer,) for answer in answers]
    watched = {case: chosen.pop(case) for case in lot.watched if case in chosen}
    items = sum(map(len, chosen.values()))
    due = doubles_due(lot.items_before + items, lot.least_doubled) - lot.doubled_before
    share = 1 if lot.all_twice else min(max(due, 0) / max(items, 1), 1)
    made = make_items(chosen, PlanningSection(reviews_per_item=1, double_share=share), chance)
    if not watched:
        return made
    made += make_items(watched, PlanningSection(reviews_per_item=2), chance)
    places = {case.case: chance.random() for case in cases}  # so that they look ordinary
    return sorted(made, key=lambda item: places[item.case])


def make_items(
    chosen: Mapping[int, Sequence[Shown]], settings: PlanningSection, chance: Random
) -> list[PlannedItem]:
    """Items from what is shown of each case. A case's items stay together, in random order."""
    items = [
        PlannedItem(case, tuple(chance.sample(shown, len(shown))), settings.reviews_per_item)
        for case, own in chosen.items()
        for shown in chance.sample(own, len(own))
    ]
    for index in _draw_evenly(items, _doubles_among(len(items), settings), chance):
        items[index] = replace(items[index], reviews=2)
    return items


def _doubles_among(items: int, settings: PlanningSection) -> int:
    return int(settings.double_share * items + 0.5)


def _reviews_of(items: int, settings: PlanningSection) -> int:
    return items * settings.reviews_per_item + _doubles_among(items, settings)


def _draw_evenly(items: Sequence[PlannedItem], count: int, chance: Random) -> list[int]:
    """A systematic sample, so that each system or pair of systems gets its share to within one."""
    if not count:
        return []
    alike = defaultdict(list)
    for index in chance.sample(range(len(items)), len(items)):
        alike[frozenset(answer.system for answer in items[index].answers)].append(index)
    line = [index for indexes in alike.values() for index in indexes]
    start = chance.randrange(len(line))
    return [line[(start + step * len(line)) // count] for step in range(count)]
