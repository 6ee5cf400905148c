from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

from annotate.grouping import grouped
from cases.studies.chance import stream
from reviews.planning.allocation import choose_reviewers
from reviews.planning.exchanges import honour_preferences, link_reviewers
from reviews.planning.handovers import fill_vacancies, level_loads
from reviews.planning.items import (
    Lot,
    PlannedCase,
    PlannedItem,
    items_of_lot,
    items_within,
    make_items,
    possible_items,
)
from reviews.planning.ordering import order_queue
from reviews.planning.sampling import sample_pairs
from reviews.planning.seating import Seating
from reviews.planning.sides import Seat, choose_sides
from reviews.planning.staffing import Panelist
from reviews.protocol.planning import PlanningSection

__all__ = ["Plan", "Rules", "Seat", "make_plan"]


@dataclass(frozen=True)
class Rules:
    pairwise: bool
    disputable: bool = True
    baseline: int | None = None  # the system in every pair
    review_budget: int | None = None  # this plan's first reviews, where pairs are sampled
    lot: Lot | None = None
    whole_cases: bool = False  # All of a case's items have the same first reviewer.


@dataclass(frozen=True)
class Plan:
    items: list[PlannedItem]
    firsts: list[tuple[Seat, float]]  # each with its position in the queue, between 0 and 1
    repeats: list[tuple[Seat, float]]  # the seat is that of the first assignment
    vacant: list[Seat]  # Nobody is eligible and has room.
    without_third: int  # disputable items with no eligible adjudicator left over


def make_plan(
    cases: Sequence[PlannedCase],
    panel: Sequence[Panelist],
    settings: PlanningSection,
    rules: Rules,
    seed: str,
) -> Plan:
    """Depends on the order of the cases, their answers and the panel, and never on their ids."""
    items = _choose_items(cases, settings, rules, seed)
    seating = (_seat_whole_cases if rules.whole_cases else _seat)(
        cases, items, panel, settings, rules, seed
    )
    members = ([panel[place].member for place in seated] for seated in seating.seated)
    seats = grouped((s.member, s) for s in choose_sides(items, members, stream(seed, "sides")))

    plan = Plan(items, [], [], seats[None], seating.without_third())
    for place, panelist in enumerate(panel):
        own = seats[panelist.member]
        for turn in order_queue(
            [items[seat.item] for seat in own],
            stream(seed, "order", place),
            repeat_share=settings.repeat_share,
            repeat_distance=settings.repeat_distance,
        ):
            (plan.repeats if turn.is_repeat else plan.firsts).append(
                (own[turn.entry], turn.position)
            )
    return plan


def _seat(
    cases: Sequence[PlannedCase],
    items: Sequence[PlannedItem],
    panel: Sequence[Panelist],
    settings: PlanningSection,
    rules: Rules,
    seed: str,
) -> Seating:
    seating = Seating(
        cases, items, panel, disputable=rules.disputable, once_a_case=settings.same_case == "never"
    )
    choose_reviewers(seating, stream(seed, "reviewers"))
    fill_vacancies(seating, keep_third=True)
    fill_vacancies(seating, keep_third=False)
    level_loads(seating)
    honour_preferences(seating)
    link_reviewers(seating)
    return seating


def _seat_whole_cases(
    cases: Sequence[PlannedCase],
    items: Sequence[PlannedItem],
    panel: Sequence[Panelist],
    settings: PlanningSection,
    rules: Rules,
    seed: str,
) -> Seating:
    """First as if each case were one item, and then the second reviews one by one."""
    own = defaultdict(list)
    for index, item in enumerate(items):
        own[item.case].append(index)
    whole = [PlannedItem(c, tuple(items[n].answers[0] for n in own[c]), 1) for c in own]
    size = max(map(len, own.values()), default=1)
    in_cases = [replace(each, room=each.room and each.room // size) for each in panel]
    firsts = _seat(cases, whole, in_cases, settings, rules, seed).seated
    seating = Seating(cases, items, panel, disputable=rules.disputable, once_a_case=False)
    for indexes, seated in zip(own.values(), firsts, strict=True):
        for index, place in product(indexes, seated):
            seating.seat(index, place)
    choose_reviewers(seating, stream(seed, "second reviewers"))
    return seating


def _choose_items(
    cases: Sequence[PlannedCase], settings: PlanningSection, rules: Rules, seed: str
) -> list[PlannedItem]:
    if rules.lot:
        return items_of_lot(cases, rules.lot, stream(seed, "items"))
    if rules.pairwise and settings.pairs == "sample" and rules.review_budget is not None:
        count = items_within(rules.review_budget, settings)
        chosen = sample_pairs(cases, count, stream(seed, "sample"))
    else:
        baseline = rules.baseline if settings.pairs == "baseline" else None
        chosen = {
            case.case: possible_items(case, pairwise=rules.pairwise, baseline=baseline)
            for case in cases
        }
    return make_items(chosen, settings, stream(seed, "items"))
