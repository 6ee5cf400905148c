"""Studies to plan, and ways to look at a plan."""

from collections import Counter, defaultdict

from reviews.planning.items import PlannedAnswer, PlannedCase
from reviews.planning.plan import Rules, make_plan
from reviews.planning.staffing import Panelist
from reviews.protocol.planning import PlanningSection


def case_of(number, systems, **details):
    answers = tuple(PlannedAnswer(number * 1000 + system, system) for system in range(systems))
    return PlannedCase(number, answers, **details)


def cases_of(count, systems):
    return [case_of(number, systems) for number in range(count)]


def plan_for(
    cases, panel, *, pairwise=True, disputable=True, baseline=None, seed="seed", **settings
):
    if isinstance(panel, int):
        panel = [Panelist(member, True) for member in range(panel)]
    design = Rules(pairwise, disputable, baseline, settings.get("review_budget"))
    return make_plan(cases, panel, PlanningSection(**settings), design, seed)


def loads(plan):
    return Counter(seat.member for seat, _ in plan.firsts)


def spread(numbers):
    numbers = list(numbers)
    return max(numbers) - min(numbers)


def systems_of(item):
    return tuple(sorted(answer.system for answer in item.answers))


def reviewers_by_item(plan):
    found = [[] for _ in plan.items]
    for seat, _ in plan.firsts:
        found[seat.item].append(seat.member)
    return found


def queues(plan):
    """Each reviewer's (item, is a repeat), in order."""
    turns = [(at, seat, False) for seat, at in plan.firsts]
    turns += [(at, seat, True) for seat, at in plan.repeats]
    found = defaultdict(list)
    for _, seat, is_repeat in sorted(turns, key=lambda turn: turn[0]):
        found[seat.member].append((seat.item, is_repeat))
    return found


def linked(sets):
    """The groups that overlapping sets form."""
    groups = []
    for one in map(set, sets):
        groups = [g for g in groups if not g & one] + [one.union(*(g for g in groups if g & one))]
    return groups
