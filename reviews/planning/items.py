from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from random import Random


@dataclass(frozen=True)
class PlannedAnswer:
    answer: int
    system: int


@dataclass(frozen=True)
class PlannedItem:
    case: int
    answers: tuple[PlannedAnswer, ...]  # one, or a pair in random order


def count_items(answers: int, *, pairwise: bool) -> int:
    return comb(answers, 2 if pairwise else 1)


def make_items(
    cases: Mapping[int, Sequence[PlannedAnswer]], chance: Random, *, pairwise: bool
) -> list[PlannedItem]:
    """Every answer, or every pair of one case's answers. A case's items stay together."""
    items = []
    for case, answers in cases.items():
        groups = list(combinations(sorted(answers, key=lambda a: a.system), 2 if pairwise else 1))
        chance.shuffle(groups)
        items += [PlannedItem(case, tuple(chance.sample(group, len(group)))) for group in groups]
    return items
