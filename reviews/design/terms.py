"""What a launch fixes of a study with an aim, and where its reviews go."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Literal, TypeVar

from cases.studies.chance import stream

Aim = Literal["best", "ranking", "non-inferior"]

ALPHA = 0.05
POWER = 0.8
DOUBLE_SHARE = 0.2
LEAST_DOUBLED = 50  # items
LEAST_AT_A_LOOK = 30  # groups
MOST_SYSTEMS = 20
_LOOKS = 5
_LEAST_APART = 5  # groups

Group = TypeVar("Group", int, str)


@dataclass(frozen=True)
class Design:
    """A case here is a whole group. For "non-inferior", the new system is 0 and the baseline 1."""

    aim: Aim
    systems: int
    cases: int  # at the last look
    matchings: int = 0  # of a case's answers; 0 where one answer is shown at a time
    floor_cases: int = 0  # The first cases, on which the safety floor is tested.
    margin: float = 0
    span: float = 1  # of the question's scale
    changed: float | None = None  # In a round: the share of cases whose answer has changed.

    @property
    def look_sizes(self) -> tuple[int, ...]:
        due = (ceil(look * self.cases / _LOOKS) for look in range(1, _LOOKS + 1))
        sizes = sorted({min(self.cases, max(LEAST_AT_A_LOOK, size)) for size in due})
        # A first look that was put off until just before the second would only repeat it.
        is_crowded = len(sizes) > 1 and sizes[1] - sizes[0] < _LEAST_APART
        return tuple(sizes[is_crowded:])

    def look_at(self, cases: int) -> int | None:
        """Its number, from 1. None where only the floor is tested."""
        return self.look_sizes.index(cases) + 1 if cases in self.look_sizes else None

    @property
    def steps(self) -> tuple[int, ...]:
        """The looks, and the test of the floor, which may fall between two or after the last."""
        return tuple(sorted({*self.look_sizes, self.floor_cases} - {0}))

    @property
    def least_doubled(self) -> int:
        """A round's panel and form have had their agreement measured."""
        return LEAST_DOUBLED if self.changed is None else 0

    @property
    def least_cases(self) -> int:
        """Those that are reviewed however soon the study is decided, for safety and agreement."""
        for_agreement = ceil(self.least_doubled / self.items_a_case(self.systems))
        return max(self.floor_cases, min(for_agreement, self.cases))

    def items_a_case(self, systems: int) -> int:
        return len(matched_places(systems, self.matchings)) if self.matchings else systems


@dataclass(frozen=True)
class Forecast:
    """From a simulation, before the launch. Reviews are of all kinds."""

    difference: float  # the smallest that is found with 80% power; 0 if not even the greatest is
    wanted: float  # the difference that the study was meant to find
    power: float  # for that one
    expected_reviews: float  # if the true difference is the smallest that is found
    most_reviews: float
    reviews_in_full: float  # of every case on hand, twice, with all pairs and no third opinions
    cases_on_hand: int
    reviews_an_item: float  # of those that there would be if no system left
    minutes: float  # of a review
    going_on: tuple[float, ...]  # the share of studies that come to each step

    def hours(self, reviews: float) -> float:
        return reviews * self.minutes / 60


def all_matchings(systems: int) -> int:
    """So many give every pair."""
    return systems - 1 + systems % 2


def matched_places(systems: int, matchings: int) -> list[tuple[int, int]]:
    """The first rounds of a round robin. Of an odd number, another one sits out in each."""
    turning = all_matchings(systems)
    pairs = []
    for turn in range(min(matchings, turning) if systems > 1 else 0):
        pairs += [(turn, turning)] * (turning < systems)
        pairs += [
            ((turn + step) % turning, (turn - step) % turning)
            for step in range(1, turning // 2 + 1)
        ]
    return pairs


def doubles_due(items: float, least: int = LEAST_DOUBLED) -> float:
    """How many of a study's items so far get a second review. The first ones make up the least."""
    return min(items, max(least, DOUBLE_SHARE * items))


def in_random_order(groups: Iterable[Group], seed: str) -> list[Group]:
    order = sorted(groups)
    stream(seed, "group order").shuffle(order)
    return order
