"""Line-ups: answers by different systems, among which to find another by the same source.

They hold only what the reviewer has rated already, so they show nobody anything new.
"""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from cases import key
from cases.models import Answer, Member
from reviews.models import Assignment, Profile
from reviews.models.assignments import THIRD_SLOT
from reviews.staffing.roster import Roster

SIZE = 3  # More would be too much to read.

_BySystem = dict[int, int]  # the answer of each


class LineUps:
    """For one reviewer."""

    def __init__(self, reviewer: Member) -> None:
        own = reviewer.assignments.filter(item__voided="")
        rated = own.firsts().filter(state=Assignment.State.SUBMITTED)
        in_order = rated.select_related("item__case").order_by("position")
        items = [assignment.study_item for assignment in in_order]
        # They may have declared a conflict since.
        roster = Roster(reviewer.study, items, Profile.objects.get(member=reviewer))
        items = [item for item in items if reviewer.pk not in roster.barred(item, THIRD_SLOT)]
        cases = rated.values("item__case")
        to_come = own.to_do().values_list("item__answer_1", "item__answer_2")
        ready = Answer.objects.filter(case__in=cases, state=Answer.State.READY)
        usable = set(ready.values_list("pk", flat=True)).difference(*to_come)

        self._system = {each.answer: each.system for each in key.provenance(cases)}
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
        earlier = reviewer.guesses.values_list("line_up", flat=True)
        self._shown = {answer for line_up in earlier for answer in line_up}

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
