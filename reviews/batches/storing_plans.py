from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice, starmap

from django.db.models import Model, QuerySet

from annotate.db.bulk import Row, insert
from annotate.jobs.job import Job
from annotate.jobs.leases import giving_way
from annotate.jobs.subprocesses import computed
from cases import key
from cases.models import Answer, Case, Study
from cases.studies.changes import changing
from reviews.batches.release import publish
from reviews.models import Assignment, Bar, Item, Plan, Vacancy
from reviews.models.assignments import new_token
from reviews.planning import plan as planner
from reviews.planning.items import Lot, PlannedAnswer, PlannedCase
from reviews.planning.staffing import Panelist
from reviews.protocol.document import Protocol
from reviews.staffing.matching import Matcher, Person
from reviews.staffing.needs import facts_of
from reviews.staffing.slots import search_again

_APART_FROM = 2_000  # answers
_ROWS_AT_ONCE = 4_000
_PLANNING = Job("planning")


class _Overtaken(Exception):
    """The plan has been discarded, or its study locked."""


def plans_to_make() -> QuerySet[Plan]:
    return Plan.objects.filter(state=Plan.State.PLANNING, batch__study__state=Study.State.OPEN)


def make_and_store(plan_id: int, *, now: bool = False) -> None:
    if plans_to_make().filter(pk=plan_id).exists():
        _PLANNING.run(plan_id, make_at_once, now=now)


def make_at_once(plan_id: int) -> None:
    """A second attempt makes the same plan, and constraints drop what the first had stored."""
    plan = plans_to_make().filter(pk=plan_id).first()
    if plan is None:
        return
    made = _make(plan)
    try:
        _store(plan, made)
    except _Overtaken:
        return
    with changing(plan.batch.study_id) as study:
        unfinished = plans_to_make().filter(pk=plan_id)
        if unfinished.update(state=Plan.State.READY, without_third=made.without_third):
            search_again(study)
            if not plan.previewed:
                publish(study, plan, None)


def _make(plan: Plan) -> planner.Plan:
    study, protocol = plan.batch.study, Protocol(**plan.inputs["protocol"])
    job = partial(
        planner.make_plan,
        _cases(plan, protocol),
        [Panelist(**panelist) for panelist in plan.inputs["panel"]],
        protocol.planning,
        planner.Rules(
            protocol.pairwise,
            protocol.disputable,
            key.baseline_system(study),
            plan.inputs.get("review_budget"),
            Lot(**plan.inputs["lot"]) if protocol.design else None,
            protocol.rates_whole_cases,
        ),
        f"{study.seed}/plan {plan.number}",
    )
    return computed(job, is_long=plan.answers.count() >= _APART_FROM)


def _cases(plan: Plan, protocol: Protocol) -> list[PlannedCase]:
    study = plan.batch.study
    cases = Case.objects.filter(pk__in=plan.answers.values("answer__case"))
    answers = Answer.objects.filter(case__in=cases).exclude(planned=None)
    planned_in = dict(answers.values_list("pk", "planned__plan"))
    matcher = Matcher([Person(**p) for p in plan.inputs["people"]], key.system_ties(study))
    bars: dict[tuple[int, int | None], set[int]] = defaultdict(set)
    known = set(plan.inputs["bars"])
    for bar in Bar.objects.filter(case__in=cases, item=None):
        if bar.pk in known:
            bars[bar.case_id, bar.answer_id].add(bar.member_id)

    def barred(always: frozenset[int], case: int, answer: int | None) -> frozenset[int]:
        return always | bars[case, answer] if (case, answer) in bars else always

    return [
        PlannedCase(
            case,
            tuple(
                PlannedAnswer(
                    answer,
                    system,
                    planned_in[answer] == plan.pk,
                    barred(matcher.barred_from_system(system), case, answer),
                )
                for answer, system in facts.systems.items()
                if answer in planned_in
            ),
            barred(matcher.barred_from_case(facts.needs), case, None),
            matcher.fit(facts.needs),
        )
        for case, facts in facts_of(cases, protocol).items()
    ]


def _store(plan: Plan, made: planner.Plan) -> None:
    _insert(
        plan,
        Item,
        "plan number case reviews answer_1 answer_2",
        (
            (plan.pk, index, item.case, item.reviews, *[a.answer for a in item.answers], None)[:6]
            for index, item in enumerate(made.items)
        ),
    )
    items, batch = dict(plan.items.values_list("number", "pk")), plan.batch.number
    _insert(
        plan,
        Assignment,
        "item reviewer purpose slot swapped position token",
        (
            (items[s.item], s.member, "first", s.slot, s.swapped, batch + position, new_token())
            for s, position in made.firsts
        ),
    )
    stored = Assignment.objects.filter(item__plan=plan).firsts()
    firsts = {(i, slot): pk for i, slot, pk in stored.values_list("item__number", "slot", "pk")}

    def repeat(seat: planner.Seat, position: float) -> Row:
        first = firsts[seat.item, seat.slot]
        swapped = len(made.items[seat.item].answers) == 2 and not seat.swapped
        return (
            items[seat.item],
            seat.member,
            "repeat",
            first,
            swapped,
            batch + position,
            new_token(),
        )

    names = "item reviewer purpose repeat_of swapped position token"
    _insert(plan, Assignment, names, starmap(repeat, made.repeats))
    vacant = ((items[seat.item], seat.slot, seat.swapped) for seat in made.vacant)
    _insert(plan, Vacancy, "item slot swapped", vacant)


def _insert(plan: Plan, model: type[Model], names: str, rows: Iterator[Row]) -> None:
    while True:
        try:
            lot = list(islice(rows, _ROWS_AT_ONCE))
        except KeyError as error:  # The rows that these refer to have been deleted.
            raise _Overtaken from error
        if not lot:
            return
        with giving_way(), changing(plan.batch.study_id):
            if not plans_to_make().filter(pk=plan.pk).exists():
                raise _Overtaken
            insert(model, names.split(), lot, if_new=True)
