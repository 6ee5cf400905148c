"""Making a look once its reviews are in. It is worked out on a snapshot, so nobody waits for it."""

import secrets
from dataclasses import asdict
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, QuerySet

from adjudication.disputes.counted import released_items
from adjudication.models import FrozenLook, Verdict
from adjudication.snapshot.build import is_large, reading_for_a_look
from adjudication.snapshot.tables import LookRow
from annotate.audit.trail import head_of
from annotate.jobs.job import Job
from annotate.jobs.nudging import nudge
from annotate.jobs.subprocesses import is_in_the_server
from cases import key
from cases.models import Answer, Study
from cases.studies.changes import changing, record
from reviews.batches.creation import pending_plan
from reviews.batches.lots import release_what_is_due, running_designs
from reviews.batches.stock import stock_of
from reviews.models import Assignment, Item, RunningDesign, Vacancy
from reviews.staffing.slots import SPENT

_LOOKING = Job(
    "look", pause=timedelta(minutes=1)
)  # One that fails does not hold up other studies'.
_MOST_UNSTAFFED = 0.1  # of the items


def look_and_go_on(study_id: int) -> None:
    while running := _due(study_id):
        apart = is_in_the_server() and is_large(running.study)
        if not _LOOKING.run(study_id, _look, apart=apart):
            return
    release_what_is_due(study_id)


def _due(study_id: int) -> RunningDesign | None:
    """A look needs its cases' first reviews and none of them held. The floor needs verdicts."""
    if (running := running_designs().filter(study=study_id, stopped=False).first()) is None:
        return None
    study, (_, last), (items, is_floor) = running.study, running.numbers_wanted(), _next(running)
    waits = (
        Assignment.objects.to_do().firsts().filter(item__in=items).exists()
        or _waits_for_staff(items, is_floor)
        or pending_plan(study)
        or stock_of(study, running.numbers_wanted()).to_come
        or Answer.objects.filter(case__study=study, case__number__lte=last, recalled=True).exists()
        or (is_floor and _waits_for_verdicts(items))
    )
    return None if waits else running


def _next(running: RunningDesign) -> tuple[QuerySet[Item], bool]:
    """The items of the next step, and whether it tests the floor."""
    design, (_, last) = running.design, running.numbers_wanted()
    items = released_items(running.study).filter(case__number__lte=last)
    return items, design.steps[running.steps_done] == design.floor_cases


def _waits_for_staff(items: QuerySet[Item], is_floor: bool) -> bool:
    """Nothing waits for a slot that is spent. A few that lack a fit reviewer count as missing."""
    vacant = Vacancy.objects.filter(item__in=items, slot__lte=F("item__reviews"))
    vacant = vacant.exclude(remedy=SPENT)
    if not (missing := vacant.count()):
        return False
    return (
        is_floor or vacant.filter(remedy="").exists() or missing > _MOST_UNSTAFFED * items.count()
    )


def _waits_for_verdicts(items: QuerySet[Item]) -> bool:
    """Where no expert is left to hear a flag, it stands."""
    unheard = Vacancy.objects.filter(item=OuterRef("pk")).exclude(remedy="")
    settled = Verdict.objects.filter(item=OuterRef("pk"))
    return items.filter(~Exists(settled), ~Exists(unheard)).exists()


def _look(study_id: int) -> None:
    from adjudication.report.decision.replaying import look_after  # SciPy would slow every start.

    with reading_for_a_look(Study.objects.get(pk=study_id)) as take_snapshot:
        if (running := _due(study_id)) is None:
            return
        (trail_length, _), snapshot = head_of(study_id), take_snapshot()
    look = look_after(snapshot, running.steps_done)
    row = LookRow(look, trail_length, secrets.token_hex(16))
    with changing(study_id) as study:
        systems, stopped = key.systems_in_order(study), look.outcome != "go_on"
        if (
            running_designs()
            .filter(pk=running.pk, steps_done=running.steps_done)
            .update(
                steps_done=(number := running.steps_done + 1),
                remaining=[systems[place] for place in look.remaining],
                stopped=stopped,
                mail_owed=stopped,
            )
        ):
            FrozenLook.objects.create(study=study, number=number, frozen=asdict(row))
            told = row.public(running.design)
            record(study, None, "look.made" if "look" in told else "floor.tested", **told)
            if stopped:
                nudge("frontend.tasks.sweep")
