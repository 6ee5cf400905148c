"""Line-ups: answers by different systems, among which to find another by the same source.

They hold only what the reviewer has rated already, so they show nobody anything new.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from random import Random

from cases import key
from cases.models import Answer, Study
from reviews.models import Assignment, Guess, Item
from reviews.models.assignments import THIRD_SLOT
from reviews.staffing.roster import Roster

SIZE = 3  # More would be too much to read.

_BySystem = dict[int, int]  # the answer of each


class RatedItems:
    """What some reviewers have rated and may still be shown, read once for all of them."""

    def __init__(self, study: Study, reviewers: Collection[int]) -> None:
        own = Assignment.objects.filter(reviewer__in=reviewers, item__voided="")
        rated = own.firsts().filter(state=Assignment.State.SUBMITTED)
        in_order = list(rated.select_related("item__case").order_by("position"))
        roster = Roster(study, [assignment.study_item for assignment in in_order])
        self.items: dict[int, list[Item]] = defaultdict(list)
        for each in in_order:  # They may have declared a conflict since.
            if each.reviewer_id not in roster.barred(each.study_item, THIRD_SLOT):
                self.items[each.reviewer_id].append(each.study_item)
        self.to_come: dict[int, set[int]] = defaultdict(set)
        for who, *shown in own.to_do().values_list("reviewer", "item__answer_1", "item__answer_2"):
            self.to_come[who].update(shown)
        cases = rated.values("item__case")
        ready = Answer.objects.filter(case__in=cases, state=Answer.State.READY)
        self.ready = set(ready.values_list("pk", flat=True))
        self.system = {each.answer: each.system for each in key.provenance(cases)}


class LineUps:
    """For one reviewer."""

    def __init__(self, reviewer: int, rated: RatedItems) -> None:
        self._reviewer, self._system, items = reviewer, rated.system, rated.items[reviewer]
        usable = rated.ready - rated.to_come[reviewer]
        self._group = {answer: item.case.group for item in items for answer in item.answer_ids}
        self._cases: dict[tuple[str, int], _BySystem] = defaultdict(dict)
        for item in items:
            for answer in usable.intersection(item.answer_ids):
                self._cases[item.case.group, item.case_id][self._system[answer]] = answer
        self._usable = usable & self._group.keys()
        self._groups_with: dict[int, set[str]] = defaultdict(set)  # by system
        for (group, _), case in self._cases.items():
            for system in case:
                self._groups_with[system].add(group)

    @cached_property
    def _shown(self) -> set[int]:
        earlier = Guess.objects.filter(reviewer=self._reviewer).values_list("line_up", flat=True)
        return {answer for line_up in earlier for answer in line_up}

    def still_holds(self, line_up: Iterable[int]) -> bool:
        return self._usable.issuperset(line_up)

    def has_one_for(self, answer: int) -> bool:
        if (own := self._group.get(answer)) is None:
            return False
        systems = [system for system, groups in self._groups_with.items() if groups != {own}]
        return len(systems) > 1 and self._system[answer] in systems

    def draw(self, answer: int, chance: Random) -> list[int]:
        """Empty if there can be none."""
        if not self.has_one_for(answer):
            return []
        true, cases = self._system[answer], self._other_cases(answer)
        chance.shuffle(cases)
        cases.sort(key=lambda case: not self._shown.isdisjoint(case.values()))
        # Everyone knows that one case's answers have different sources, so that tells nothing.
        whole = (case for case in cases if true in case and len(case) > 1)
        pool = next(whole, None) or {s: a for case in reversed(cases) for s, a in case.items()}
        rivals = sorted(pool.keys() - {true})
        systems = [true, *chance.sample(rivals, min(SIZE - 1, len(rivals)))]
        chance.shuffle(systems)
        line_up = [pool[system] for system in systems]
        self._shown.update(line_up)
        return line_up

    def _other_cases(self, answer: int) -> list[_BySystem]:
        """Within its own group, an answer's subject would point to its match."""
        return [case for (group, _), case in self._cases.items() if group != self._group[answer]]
