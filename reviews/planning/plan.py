from collections.abc import Sequence
from dataclasses import dataclass

from annotate.grouping import grouped
from cases.studies.chance import stream
from reviews.planning.allocation import choose_reviewers
from reviews.planning.exchanges import honour_preferences, link_reviewers
from reviews.planning.handovers import fill_vacancies, level_loads
from reviews.planning.items import (
    PlannedCase,
    PlannedItem,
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

__all__ = ["Design", "Plan", "Seat", "make_plan"]


@dataclass(frozen=True)
class Design:
    pairwise: bool
    disputable: bool = True
    baseline: int | None = None  # the system in every pair
    review_budget: int | None = None  # this plan's first reviews, where pairs are sampled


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
    design: Design,
    seed: str,
) -> Plan:
    """Depends on the order of the cases, their answers and the panel, and never on their ids."""
    items = _choose_items(cases, settings, design, seed)
    seating = Seating(
        cases, items, panel, disputable=design.disputable, once_a_case=settings.same_case == "never"
    )
    choose_reviewers(seating, stream(seed, "reviewers"))
    fill_vacancies(seating, keep_third=True)
    fill_vacancies(seating, keep_third=False)
    level_loads(seating)
    honour_preferences(seating)
    link_reviewers(seating)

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


def _choose_items(
    cases: Sequence[PlannedCase], settings: PlanningSection, design: Design, seed: str
) -> list[PlannedItem]:
    if design.pairwise and settings.pairs == "sample" and design.review_budget is not None:
        count = items_within(design.review_budget, settings)
        chosen = sample_pairs(cases, count, stream(seed, "sample"))
    else:
        baseline = design.baseline if settings.pairs == "baseline" else None
        chosen = {
            case.case: possible_items(case, pairwise=design.pairwise, baseline=baseline)
            for case in cases
        }
    return make_items(chosen, settings, stream(seed, "items"))
