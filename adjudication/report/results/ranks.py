"""What every question's results by system have in common, and how they become ranks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from adjudication.document import numbers
from adjudication.snapshot.tables import QuestionRow
from adjudication.stats.differences import SIGNIFICANCE, Difference, holm
from adjudication.stats.estimate import Estimate
from adjudication.stats.safety import Floor


@dataclass(frozen=True, kw_only=True)
class SystemResult:
    name: str
    cases: int
    # Systems are ranked within a component. None for a system that is linked to no other.
    component: int | None = 1
    rank: tuple[int, int] | None = None


@dataclass(frozen=True)
class Comparison:
    """The first system minus the second."""

    first: str
    second: str
    difference: Estimate
    cases: int
    test: str
    p: float | None
    p_holm: float | None = None
    significant: bool = False
    better: str | None = None  # named only if significant, and one end is declared favourable
    late: bool = False  # with a system that joined after the launch, and so exploratory


@dataclass(frozen=True, kw_only=True)
class Results:
    systems: tuple[SystemResult, ...]  # the best first, where the question has a good end
    comparisons: tuple[Comparison, ...] = ()
    favourable: Literal["high", "low"] | None = None  # of the figure that is compared
    cases: int
    unanswerable: int = 0  # items; left out, unless severe harm was flagged on them
    family_size: int = 0  # the number of comparisons that Holm's correction covered
    tested: int = 0  # how many of this question's comparisons could be tested
    winner: str | None = None
    winner_floor: Floor | None = None  # None where no safety floor is set
    late: tuple[str, ...] = ()  # systems that are compared apart, and take no rank
    # In a study with an aim, a test for a fixed size does not hold, so the rest only describes.
    ranked_by: Literal["tests", "looks", "nothing"] = "tests"

    @property
    def has_ranks(self) -> bool:
        return bool(self.favourable and self.comparisons) and self.ranked_by != "nothing"

    @property
    def ranked_systems(self) -> list[SystemResult]:
        return [system for system in self.systems if system.name not in self.late]

    @property
    def announced_winner(self) -> str | None:
        """The winner's name, with what must be said wherever it stands alone."""
        if self.winner_floor == "fail":
            return f"{self.winner} (fails the safety floor)"
        if self.winner_floor == "not_demonstrated":
            return f"{self.winner} (safety not demonstrated)"
        return self.winner

    def rank_in_words(self, system: SystemResult) -> str:
        return "joined late" if system.name in self.late else numbers.rank(system.rank)

    def system(self, name: str) -> SystemResult:
        return {system.name: system for system in self.systems}[name]


_Kind = TypeVar("_Kind", bound=Results)


def comparison(first: str, second: str, difference: Difference) -> Comparison:
    return Comparison(
        first, second, difference.estimate, difference.cases, difference.test, difference.p
    )


def rank_systems(
    results: dict[QuestionRow, Results], final: bool, late: tuple[str, ...]
) -> dict[QuestionRow, Results]:
    """Correct the primary questions' tests as one family, and each other question's alone."""
    primary = [question for question in results if question.primary]
    family = rank_family([replace(results[q], late=late) for q in primary], may_name_winner=final)
    return dict(zip(primary, family, strict=True)) | {
        question: rank_family([found])[0]
        for question, found in results.items()
        if not question.primary
    }


def rank_family(
    family: Sequence[_Kind], may_name_winner: bool = False, size: int = 0
) -> list[_Kind]:
    """Ranks after one Holm's correction over all of these results' tests, or `size` if more.

    Tests of late systems are another family, so that they do not enlarge this one.
    """
    marked = [
        [replace(c, late=c.first in each.late or c.second in each.late) for c in each.comparisons]
        for each in family
    ]
    p_values = [pair.p for pairs in marked for pair in pairs if not pair.late]
    p_values += [None] * (size - len(p_values))
    adjusted = iter(holm(p_values))
    apart = iter(holm([pair.p for pairs in marked for pair in pairs if pair.late]))
    ranked = []
    for found, pairs in zip(family, marked, strict=True):
        comparisons = tuple(
            _decide(pair, next(apart if pair.late else adjusted), found.favourable)
            for pair in pairs
        )
        tested = sum(pair.p is not None for pair in comparisons)
        decided = replace(found, comparisons=comparisons, family_size=len(p_values), tested=tested)
        ranked.append(_with_ranks(decided, may_name_winner))
    return ranked


def _decide(pair: Comparison, p_holm: float | None, favourable: str | None) -> Comparison:
    significant = p_holm is not None and p_holm <= SIGNIFICANCE
    better = None
    if significant and favourable and pair.difference.value:
        first_is_higher = pair.difference.value > 0
        better = pair.first if first_is_higher == (favourable == "high") else pair.second
    return replace(pair, p_holm=p_holm, significant=significant, better=better)


def _with_ranks(results: _Kind, may_name_winner: bool) -> _Kind:
    rivals = results.ranked_systems
    if results.favourable is None or len(rivals) < 2:
        return results
    decided = [pair for pair in results.comparisons if pair.better and not pair.late]
    ahead = Counter(pair.better for pair in decided)
    behind = Counter(pair.second if pair.better == pair.first else pair.first for pair in decided)
    sizes = Counter(system.component for system in rivals)
    places = {
        system.name: (1 + behind[system.name], sizes[system.component] - ahead[system.name])
        for system in rivals
        if system.cases and system.component is not None
    }
    systems = tuple(replace(s, rank=places.get(s.name, s.rank)) for s in results.systems)
    # Ahead of every other system: [1, 1] within one of several components is not enough.
    winners = (system.name for system in rivals if ahead[system.name] == len(rivals) - 1)
    winner = next(winners, None) if may_name_winner else None
    return replace(results, systems=systems, winner=winner)
