from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cases.chance import stream
from reviews.planning.allocation import Seat, choose_reviewers, choose_sides
from reviews.planning.items import PlannedAnswer, PlannedItem, make_items
from reviews.planning.ordering import order_queue
from reviews.planning.staffing import Panelist
from reviews.protocol import PlanningSection


@dataclass(frozen=True)
class Plan:
    items: list[PlannedItem]
    firsts: list[tuple[Seat, float]]  # each with its position in the queue, between 0 and 1
    repeats: list[tuple[Seat, float]]  # the seat is that of the first assignment


def make_plan(
    cases: Mapping[int, Sequence[PlannedAnswer]],
    panel: Sequence[Panelist],
    settings: PlanningSection,
    seed: str,
    *,
    pairwise: bool,
) -> Plan:
    """Depends on the order of the cases and of the panel, and never on their ids."""
    items = make_items(cases, stream(seed, "items"), pairwise=pairwise)
    pairs = choose_reviewers(
        items, panel, stream(seed, "reviewers"), once_a_case=settings.same_case == "never"
    )
    seats = defaultdict(list)
    for seat in choose_sides(items, pairs, stream(seed, "sides")):
        seats[seat.member].append(seat)

    plan = Plan(items, [], [])
    for place, panelist in enumerate(panel):
        own = seats[panelist.member]
        for turn in order_queue(
            [items[seat.item].case for seat in own],
            stream(seed, "order", place),
            repeat_share=settings.repeat_share,
            repeat_distance=settings.repeat_distance,
        ):
            (plan.repeats if turn.is_repeat else plan.firsts).append(
                (own[turn.entry], turn.position)
            )
    return plan
