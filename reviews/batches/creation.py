"""Choosing the next cases and ordering their plan, for a new batch or one that is running."""

from collections.abc import Collection
from dataclasses import asdict
from datetime import date

from django.db.models import Max, QuerySet, Sum

from annotate.db.prepared import Prepared
from annotate.errors import Refusal
from annotate.jobs.nudging import nudge
from cases import access
from cases.models import Answer, Member, Study
from cases.studies.changes import changing, record
from reviews.batches.stock import Stock, stock_of
from reviews.models import Batch, Item, Plan, PlannedAnswer
from reviews.planning.items import items_within
from reviews.planning.staffing import Panelist, check_staffing
from reviews.protocol.document import Protocol
from reviews.staffing.deadlines import earliest_today
from reviews.staffing.needs import person_of
from reviews.staffing.restaffing import in_lots
from reviews.staffing.roster import first_loads, profiles_of

MAX_PLAN_ITEMS = 100_000


def plans_of(study: Study) -> QuerySet[Plan]:
    return Plan.objects.filter(batch__study=study).defer("inputs")


def pending_plan(study: Study) -> Plan | None:
    """There is one at most, so that each plan knows everyone's load."""
    return _unreleased.first(study)


@Prepared
def _unreleased(study: Study) -> QuerySet[Plan]:
    return plans_of(study).exclude(state=Plan.State.RELEASED)


def next_plan_number(study: Study) -> int:
    return int(plans_of(study).aggregate(last=Max("number"))["last"] or 0) + 1


def refuse_if_pending(study: Study) -> None:
    if pending := pending_plan(study):
        raise Refusal(f"First release or discard the plan for batch {pending.batch.number}.")


def refuse_if_aimed(study: Study, because: str = "") -> None:
    """Its cases, their order and its systems were registered at the launch."""
    if study.protocol.get("design") and study.state != Study.State.DRAFT:
        because = (
            because
            or "keeps to the cases and systems of its launch. Begin the next round for a new one"
        )
        raise Refusal(f"A study with an aim {because}.")


def refuse_while_planning(study: Study) -> None:
    if plans_of(study).filter(state=Plan.State.PLANNING).exists():
        raise Refusal("A batch is being planned. Try again in a moment.")


def create_batch(
    study: Study,
    actor: Member | None,
    cases: int,
    *,
    reviewers: Collection[int] | None = None,
    deadline: date | None = None,
    number: int | None = None,
    preview: bool = False,
) -> Batch:
    """Take the next cases and have them planned for these reviewers, or for the whole panel.

    `number` is the batch that the caller means to make, so that asking twice makes one.
    """
    access.require(actor, access.coordinates, study)
    with changing(study.pk, Study.State.OPEN) as study:
        next_number = study.batches.count() + 1
        if number not in (None, next_number):
            raise Refusal(f"Batch {number} has already been made.")
        check_deadline(deadline)
        batch = study.batches.create(
            number=next_number, deadline=deadline, left_out=all_but(study, reviewers)
        )
        _take_cases(study, actor, batch, cases, preview)
    return batch


def add_to_batch(batch: Batch, actor: Member | None, cases: int, *, preview: bool = False) -> None:
    access.require(actor, access.coordinates, batch.study)
    with changing(batch.study_id, Study.State.OPEN) as study:
        _take_cases(study, actor, study.batches.get(pk=batch.pk), cases, preview)


def check_deadline(deadline: date | None) -> None:
    if deadline and deadline < earliest_today():
        raise Refusal("The deadline is in the past.")


def all_but(study: Study, chosen: Collection[int] | None) -> list[int]:
    """Those who could have been chosen, and were not."""
    working = [profile.member_id for profile in profiles_of(study) if profile.takes_work]
    return [] if chosen is None else [member for member in working if member not in chosen]


def panel_of(study: Study, left_out: Collection[int] = ()) -> list[Panelist]:
    loads = first_loads(study)
    return [
        Panelist(
            profile.member_id,
            profile.member.adjudicates,
            profile.member_id not in left_out,
            loads[profile.member_id],
            None if profile.capacity is None else profile.capacity - loads[profile.member_id],
        )
        for profile in profiles_of(study)
        if profile.takes_work
    ]


def check_panel(protocol: Protocol, panel: list[Panelist], items_a_case: Collection[int]) -> None:
    planning = protocol.planning
    apart = planning.same_case == "never" and planning.pairs != "sample"
    check_staffing(
        panel,
        reviews=planning.most_reviews,
        disputable=protocol.disputable,
        items_kept_apart=max(items_a_case, default=1) if apart else 1,
        only_some=bool(protocol.design),
    )


def _take_cases(
    study: Study, actor: Member | None, batch: Batch, cases: int, preview: bool
) -> None:
    refuse_if_aimed(study, "releases its cases itself")
    refuse_if_pending(study)
    protocol, stock = Protocol.stored(study.protocol), stock_of(study)
    if not 1 <= cases <= len(stock.ready):
        raise Refusal(f"A batch cannot take {cases:,} cases: {len(stock.ready):,} are ready.")
    taken = dict(list(stock.ready.items())[:cases])
    budget = _share_of_budget(study, protocol, stock, cases)
    items = sum(taken.values())
    if budget is not None:
        items = min(items, items_within(budget, protocol.planning))
    if items > MAX_PLAN_ITEMS:
        raise Refusal(
            f"These cases make {items:,} items, and the limit is {MAX_PLAN_ITEMS:,} at a time."
        )
    check_panel(protocol, panel_of(study, batch.left_out), taken.values())
    order_plan(study, actor, batch, taken, preview=preview, review_budget=budget)


def order_plan(
    study: Study,
    actor: Member | None,
    batch: Batch,
    cases: Collection[int],
    *,
    preview: bool,
    **inputs: object,
) -> Plan:
    """Of these cases' answers that are in no plan yet. The caller holds the study's lock."""
    plan = batch.plans.create(
        number=next_plan_number(study),
        previewed=preview,
        cases=len(cases),
        inputs={
            "protocol": study.protocol,
            "panel": [asdict(panelist) for panelist in panel_of(study, batch.left_out)],
            "people": [asdict(person_of(profile)) for profile in profiles_of(study)],
            "bars": list(study.members.exclude(bars=None).values_list("bars", flat=True)),
            **inputs,
        },
    )
    ready = Answer.objects.filter(planned=None, state=Answer.State.READY, chosen="")
    for lot in in_lots(list(cases)):
        answers = ready.filter(case__in=lot).values_list("pk", flat=True)
        PlannedAnswer.objects.bulk_create(PlannedAnswer(plan=plan, answer_id=pk) for pk in answers)
    record(study, actor, "plan.ordered", batch=batch.pk, plan=plan.pk, cases=len(cases))
    nudge("reviews.tasks.plan_batch", plan.pk)
    return plan


def _share_of_budget(study: Study, protocol: Protocol, stock: Stock, cases: int) -> int | None:
    """What is left of the study's budget is spread evenly over the cases that are left."""
    if protocol.planning.review_budget is None:
        return None
    items = Item.objects.filter(plan__batch__study=study, plan__imported=False)
    items = items.exclude(voided=Item.Voided.REPLACED)
    left = protocol.planning.review_budget - (items.aggregate(spent=Sum("reviews"))["spent"] or 0)
    share: int = max(left, 0) * cases // stock.to_come
    if not items_within(share, protocol.planning):
        raise Refusal(
            f"The review budget has {max(left, 0):,} reviews left for {stock.to_come:,} cases, so "
            "these would get none. Take more cases at once, or amend planning.review_budget."
        )
    return share
