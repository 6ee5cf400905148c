"""A study with an aim releases its own cases, in small lots. Each look's cases are one batch."""

from bisect import bisect_left
from dataclasses import asdict
from datetime import date
from itertools import groupby

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from annotate.jobs.leases import giving_way
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.batches.creation import order_plan, pending_plan
from reviews.batches.stock import Stock, stock_of
from reviews.batches.storing_plans import make_at_once
from reviews.models import Assignment, Batch, Item, Plan, PlannedAnswer, RoundCase, RunningDesign
from reviews.planning.items import Lot
from reviews.staffing.restaffing import in_lots
from reviews.staffing.roster import first_loads, profiles_of

_MOST_ITEMS = 400  # It is planned under the study's lock, so that nobody finds it half made.
_EACH_MEANWHILE = 3  # items for each reviewer, or whole cases where one person rates all of one
_TAKEN_BACK_AT_ONCE = 100
_ALWAYS = Q(in_round__reviewed=RoundCase.Reviewed.ALWAYS)


def running_designs() -> QuerySet[RunningDesign]:
    return RunningDesign.objects.filter(study__state=Study.State.OPEN).select_related("study")


def order_first_lot(
    study: Study, actor: Member | None, *, preview: bool, deadline: date | None
) -> None:
    """The caller holds the study's lock."""
    if plan := _order_lot(study, actor, ahead=0, preview=preview):
        Batch.objects.filter(pk=plan.batch_id).update(deadline=deadline)


def release_what_is_due(study_id: int) -> None:
    """All that the next look needs, since none of it can be wasted."""
    if (running := running_designs().filter(study=study_id).first()) is None:
        return
    _take_back(running)
    while stock_of(running.study, running.numbers_wanted()).ready:
        with giving_way():
            if not _release_lot(study_id, ahead=0):
                return


def release_for(idle: Member) -> bool:
    """So that nobody waits for a look, a little of the next one's cases goes out meanwhile."""
    profile = profiles_of(idle.study).get(pk=idle.pk)
    if profile.capacity is not None and first_loads(idle.study)[idle.pk] >= profile.capacity:
        return False
    return _release_lot(idle.study_id, ahead=1)


def _release_lot(study_id: int, *, ahead: int) -> bool:
    with changing(study_id) as study:
        if study.state != Study.State.OPEN or pending_plan(study):
            return False
        if study.batches.filter(paused=True).exists():
            return False
        if plan := _order_lot(study, None, ahead=ahead):
            make_at_once(plan.pk)
        return plan is not None


def _order_lot(
    study: Study, actor: Member | None, *, ahead: int, preview: bool = False
) -> Plan | None:
    running = RunningDesign.objects.get(study=study)
    design = running.design
    stock = stock_of(study, numbers := running.numbers_wanted(ahead=ahead))
    groups, watched = _ready_groups(study, running, stock, numbers), _watched(study, stock)
    if not (groups or watched):
        return None
    step = min(running.steps_done, len(design.steps) - 1)
    step = bisect_left(design.steps, next(iter(groups)) + 1) if groups else step
    items_a_case = max(design.items_a_case(len(running.remaining)), 1)
    most = _MOST_ITEMS // items_a_case
    if step > running.steps_done and not running.stopped:
        wanted = _EACH_MEANWHILE * sum(profile.takes_work for profile in profiles_of(study))
        most = min(most, wanted // items_a_case if design.matchings else wanted)
    cases: list[int] = []
    for place, own in groups.items():
        if place >= design.steps[step] or len(cases) >= max(most, 1):
            break
        cases += own
    cases = list(dict.fromkeys((*cases, *watched[:most])))
    so_far = Item.objects.filter(plan__batch__study=study).exclude(voided=Item.Voided.REPLACED)
    lot = Lot(
        running.remaining,
        design.matchings,
        all_twice=design.steps[step] <= design.floor_cases,
        least_doubled=design.least_doubled,
        watched=sorted({*watched} & {*cases}),
        **so_far.aggregate(items_before=Count("pk"), doubled_before=Count("pk", Q(reviews=2))),
    )
    left_out = study.batches.values_list("left_out", flat=True).last() or []
    batch, _ = study.batches.get_or_create(number=step + 1, defaults={"left_out": left_out})
    return order_plan(study, actor, batch, cases, preview=preview, lot=asdict(lot))


def _watched(study: Study, stock: Stock) -> list[int]:
    """Of a round's cases that are always reviewed, those that are ready and in no plan."""
    always = study.cases.filter(_ALWAYS).order_by("number").values_list("pk", flat=True)
    return [case for case in always if case in stock.ready]


def _ready_groups(
    study: Study, running: RunningDesign, stock: Stock, numbers: tuple[int, int]
) -> dict[int, list[int]]:
    """The cases in no plan, by their group's place. A group goes out whole, or waits whole."""
    cases = study.cases.filter(number__range=numbers)
    numbered = cases.order_by("number").values_list("number", "pk")
    groups = {}
    for place, rows in groupby(numbered, lambda row: bisect_left(running.group_ends, row[0])):
        own = [pk for _, pk in rows]
        if stock.waiting.keys().isdisjoint(own) and not stock.ready.keys().isdisjoint(own):
            groups[place] = [case for case in own if case in stock.ready]
    return groups


def _take_back(running: RunningDesign) -> None:
    """What went out while a look was awaited, that the look made needless, and nobody has opened.

    After the stop that is any item. Otherwise it is whole cases, to be planned again without the
    systems that have left.
    """
    study, kept = running.study, max(running.cases_done, running.design.least_cases)
    later = Item.objects.filter(
        plan__batch__study=study, case__number__gt=running.last_number(kept)
    )
    later = later.exclude(case__in=study.cases.filter(_ALWAYS))
    scope = "item" if running.stopped else "item__case"
    opened = Assignment.objects.filter(**{scope: OuterRef("pk" if running.stopped else "case")})
    needless = later.filter(~Exists(opened.exclude(opened_at=None)))
    if not running.stopped:
        needless = needless.exclude(plan__inputs__lot__systems=running.remaining)
    for lot in in_lots(sorted(set(needless.values_list("case", flat=True))), _TAKEN_BACK_AT_ONCE):
        with giving_way(), changing(study.pk) as study:
            if study.state == Study.State.OPEN and not pending_plan(study):
                _unplan(study, needless.filter(case__in=lot))


def _unplan(study: Study, items: QuerySet[Item]) -> None:
    plan_of = dict(items.values_list("case", "plan"))
    ids = list(items.values_list("pk", flat=True))
    Item.objects.filter(pk__in=ids).delete()
    begun = Item.objects.filter(case__in=plan_of).values_list("case", flat=True)
    for case in plan_of.keys() - set(begun):
        PlannedAnswer.objects.filter(answer__case=case).delete()
        Plan.objects.filter(pk=plan_of[case]).update(cases=F("cases") - 1)
    Plan.objects.filter(batch__study=study, cases=0).delete()
    study.batches.filter(plans=None).delete()
    record(study, None, "items.taken_back", items=len(ids))
