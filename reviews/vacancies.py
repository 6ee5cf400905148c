"""Finding a reviewer for a slot after the plan: a third opinion, or a first one handed back."""

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from cases.chance import stream
from cases.changes import changing, record
from cases.models import Member, Study
from reviews.models import THIRD_SLOT, Assignment, Item
from reviews.planning.ordering import place_apart
from reviews.protocol import Protocol
from reviews.queue import TO_DO


def fill_slot(study: Study, item: Item, slot: int) -> Assignment | None:
    """Assign the slot, if anyone is eligible. The caller holds the study's lock."""
    if live(item.assignments.all()).filter(slot=slot).exists():
        return None
    earlier = list(item.assignments.exclude(slot=None).order_by("pk"))
    chance = stream(study.seed, "slot", item.batch.number, item.number, slot, len(earlier))
    candidates = _eligible(study, item)
    adjudicators = [member for member in candidates if member.adjudicates]
    if slot == THIRD_SLOT:
        candidates = adjudicators
        swapped = item.answer_2_id is not None and chance.random() < 0.5
    else:
        if len(adjudicators) == 1:  # Keep the last third expert back, if there is anyone else.
            candidates = [member for member in candidates if not member.adjudicates] or candidates
        swapped = next(a.swapped for a in earlier if a.slot == slot)
    if not candidates:
        return None
    unfinished = Assignment.objects.filter(reviewer__in=candidates, state__in=TO_DO)
    loads = dict(unfinished.values_list("reviewer").annotate(Count("pk")))
    chance.shuffle(candidates)
    reviewer = min(candidates, key=lambda member: loads.get(member.pk, 0))

    # Somewhere among the reviewer's other work, so that its place does not mark it.
    queue = reviewer.assignments.filter(position__gt=item.batch.number).order_by("position")
    next_up = queue.filter(state__in=TO_DO).values_list("position", flat=True).first()
    start = next_up or float(item.batch.number)
    same_case = list(queue.filter(item__case=item.case_id).values_list("position", flat=True))
    assignment = Assignment.objects.create(
        item=item,
        reviewer=reviewer,
        purpose=Assignment.Purpose.ADJUDICATION if slot == THIRD_SLOT else Assignment.Purpose.FIRST,
        slot=slot,
        swapped=swapped,
        position=place_apart(start, int(start) + 1, same_case, chance),
    )
    record(study, None, "slot.assigned", assignment=assignment.pk)
    return assignment


def sharing_an_answer(item: Item) -> Q:
    answers = [answer for answer in (item.answer_1_id, item.answer_2_id) if answer]
    return Q(item__answer_1__in=answers) | Q(item__answer_2__in=answers)


def live(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return assignments.exclude(state=Assignment.State.WITHDRAWN)


def vacant_first_slots() -> QuerySet[Assignment]:
    """The withdrawn first assignments of open studies that nobody has taken over."""
    successor = live(Assignment.objects.filter(item=OuterRef("item"), slot=OuterRef("slot")))
    return Assignment.objects.filter(
        ~Exists(successor),
        state=Assignment.State.WITHDRAWN,
        purpose=Assignment.Purpose.FIRST,
        reviewer__study__state=Study.State.OPEN,
    )


def refill_first_slots() -> None:
    for vacancy in vacant_first_slots().select_related("item__batch"):
        with changing(vacancy.item.batch.study_id) as study:
            if study.state == Study.State.OPEN and vacancy.slot:
                fill_slot(study, vacancy.item, vacancy.slot)


def _eligible(study: Study, item: Item) -> list[Member]:
    """Reviewers who know none of its answers and never had it or, by protocol, its case."""
    once_a_case = Protocol(**study.protocol).planning.same_case == "never"
    given = Q(item__case=item.case_id) if once_a_case else Q(item=item)
    recognised = sharing_an_answer(item) & Q(withdrawal=Assignment.Withdrawal.RECOGNISED)
    seen = Assignment.objects.filter(given | recognised, item__case=item.case_id)
    return list(study.members.filter(reviews=True).exclude(pk__in=seen.values("reviewer")))
