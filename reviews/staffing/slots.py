"""Emptying a slot and filling it. Every caller holds the study's lock."""

from collections.abc import Sequence
from random import Random

from django.db.models import QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared, save_new
from annotate.jobs.nudging import nudge
from cases.models import Study
from cases.studies.chance import stream
from cases.studies.changes import record
from reviews.models import THIRD_SLOT, Assignment, Item, Vacancy
from reviews.planning.ordering import place_apart
from reviews.staffing.roster import Roster

# In place of a remedy: nothing waits for such a slot, and the item keeps the ratings that it has.
SPENT = "Everyone on the panel has had the item or handed it back."


def chance_for(study: Study, item: Item, *purpose: object) -> Random:
    return stream(study.seed, "slot", item.plan.number, item.number, *purpose)


def cancel(assignments: QuerySet[Assignment]) -> None:
    """End these assignments and their repeats, and leave their slots unfilled."""
    ids = list(assignments.values_list("pk", flat=True))
    ending = Assignment.objects.filter(pk__in=ids) | Assignment.objects.filter(repeat_of__in=ids)
    ending.filter(opened_at=None).delete()
    ending.update(state=Assignment.State.WITHDRAWN)


def vacate(study: Study, assignments: Sequence[Assignment]) -> list[Vacancy]:
    ids = [assignment.pk for assignment in assignments]
    cancel(Assignment.objects.filter(pk__in=ids))
    record(study, None, "assignments.ended", assignments=ids)
    return Vacancy.objects.bulk_create(
        Vacancy(item=assignment.study_item, slot=assignment.slot, swapped=assignment.swapped)
        for assignment in assignments
        if assignment.slot
    )


def search_again(study: Study) -> None:
    """Something has changed that may let a vacancy be filled."""
    Vacancy.objects.filter(item__plan__batch__study=study).exclude(remedy="").update(remedy="")
    nudge("reviews.tasks.restaff", study.pk)


def wake_look(study: Study) -> None:
    """What the next look of a study with an aim waits for may be over."""
    if study.protocol.get("design"):
        nudge("adjudication.tasks.look", study.pk)


def fill(study: Study, vacancies: Sequence[Vacancy]) -> None:
    """Give each to the best reviewer, or note what the coordinator can do about it."""
    if not vacancies:
        return
    roster = Roster(study, [vacancy.item for vacancy in vacancies])
    for vacancy in vacancies:
        if (member := _best(roster, vacancy)) is None:
            vacancy.change(remedy=_remedy(roster, vacancy))
        else:
            seat(roster, vacancy, member)
    if any(vacancy.remedy for vacancy in vacancies):
        wake_look(study)


def _best(roster: Roster, vacancy: Vacancy) -> int | None:
    item, is_third = vacancy.item, vacancy.slot == THIRD_SLOT
    candidates = sorted(roster.eligible(item, vacancy.slot))
    thirds: set[int] = set()
    if not is_third:
        candidates = [member for member in candidates if roster.has_room(member)]
        if roster.protocol.disputable:
            thirds = roster.eligible(item, THIRD_SLOT)
    chance_for(roster.study, item, vacancy.slot, len(candidates)).shuffle(candidates)
    loads = roster.backlogs if is_third else roster.loads
    on_the_case: set[int] = set()
    if roster.protocol.rates_whole_cases and vacancy.slot == 1:
        holders = Assignment.objects.in_slots().filter(item__case=item.case_id, slot=1)
        on_the_case = set(holders.values_list("reviewer", flat=True))
    return min(
        candidates,
        key=lambda member: (
            thirds == {member},  # The last third expert is kept back, if there is anyone else.
            member not in on_the_case,
            not roster.profiles[member].consent,
            -roster.fit(item, member),
            not roster.is_active(member),
            not roster.has_room(member),
            loads[member],
        ),
        default=None,
    )


def _remedy(roster: Roster, vacancy: Vacancy) -> str:
    item, needs = vacancy.item, roster.needs(vacancy.item)
    if roster.eligible(item, vacancy.slot):
        return "Raise a reviewer’s capacity, or invite another reviewer."
    if vacancy.slot != THIRD_SLOT and roster.newcomers(item) - roster.barred(item, vacancy.slot):
        return f"Let more of the panel review batch {item.plan.batch.number}."
    if roster.is_spent(item, vacancy.slot):
        return SPENT
    wanted = "an adjudicator" if vacancy.slot == THIRD_SLOT else "a reviewer"
    if needs.specialty_required and needs.specialty:
        wanted += f" in {needs.specialty}"
    if needs.language_required and needs.language:
        wanted += f" who reads {needs.language}"
    return f"Invite {wanted}. Everyone else has had the item, may not see it, or has stopped."


def seat(roster: Roster, vacancy: Vacancy, member: int) -> None:
    """Somewhere among the reviewer's other work, so that its place does not mark it."""
    study, item, slot = roster.study, vacancy.item, vacancy.slot
    chance = chance_for(study, item, slot, "seat", roster.backlogs[member])
    batch = item.plan.batch.number
    start = _places_to_do.first(member, batch) or float(batch)
    if roster.protocol.design and slot <= item.reviews and start >= batch + 1:
        start = batch  # A look waits for it, so it comes before the next look's cases.
    same_case = _places_of_case.all(member, batch, item.case_id)
    is_second = roster.protocol.design and slot > item.reviews
    purpose = Assignment.Purpose.SECOND if is_second else Assignment.Purpose.FIRST
    assignment = Assignment(
        item=item,
        reviewer_id=member,
        purpose=Assignment.Purpose.ADJUDICATION if slot == THIRD_SLOT else purpose,
        slot=slot,
        swapped=vacancy.swapped,
        position=place_apart(start, int(start) + 1, same_case, chance),
        assigned_at=timezone.now(),
    )
    roster.note(assignment, +1)  # First: the roster reads what it has not read yet.
    save_new(assignment)
    vacancy.delete()
    if (
        assignment.purpose == Assignment.Purpose.FIRST
        and chance.random() < roster.protocol.planning.repeat_share
    ):
        Assignment.objects.create(
            item=item,
            reviewer_id=member,
            purpose=Assignment.Purpose.REPEAT,
            repeat_of=assignment,
            swapped=item.answer_2_id is not None and not assignment.swapped,
            position=chance.uniform(assignment.position, int(start) + 1),
        )
    record(study, None, "slot.assigned", assignment=assignment.pk)


@Prepared
def _places_to_do(member: int, batch: int) -> QuerySet[Assignment, float]:
    queue = Assignment.objects.filter(reviewer=member, position__gt=batch)
    return queue.to_do().order_by("position").values_list("position", flat=True)


@Prepared
def _places_of_case(member: int, batch: int, case: int) -> QuerySet[Assignment, float]:
    queue = Assignment.objects.filter(reviewer=member, position__gt=batch)
    return queue.filter(item__case=case).values_list("position", flat=True)
