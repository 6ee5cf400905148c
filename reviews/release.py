"""Planning a batch into hidden rows, then releasing them with one update."""

from collections.abc import Sequence
from typing import TypeVar

from django.db.models import Model, QuerySet
from django.utils import timezone

from cases import key
from cases.changes import changing, record
from cases.models import Answer, Study
from reviews.models import Assignment, Batch, Item
from reviews.planning.items import PlannedAnswer
from reviews.planning.plan import Plan, make_plan
from reviews.planning.staffing import Panelist
from reviews.protocol import Protocol

_CHUNK = 500  # SQLite has one writer, and reviewers must not wait for us.

M = TypeVar("M", bound=Model)


def unreleased_batches() -> QuerySet[Batch]:
    return Batch.objects.filter(released_at=None, study__state=Study.State.OPEN)


def plan_and_release(batch_id: int) -> None:
    """Safe to run twice, even at once: the plan is the same, and constraints drop the copies."""
    batch = unreleased_batches().filter(pk=batch_id).first()
    if batch is None:
        return
    _store(batch, _plan(batch))
    with changing(batch.study_id) as study:
        if unreleased_batches().filter(pk=batch_id).update(released_at=timezone.now()):
            record(study, None, "batch.released", batch=batch_id)


def _plan(batch: Batch) -> Plan:
    protocol = Protocol(**batch.study.protocol)
    systems = key.system_numbers(batch.study)
    answers = Answer.objects.filter(case__batched__batch=batch).exclude(released=None)
    cases: dict[int, list[PlannedAnswer]] = {}
    for answer, case in answers.order_by("case__number").values_list("pk", "case"):
        cases.setdefault(case, []).append(PlannedAnswer(answer, systems[answer]))
    return make_plan(
        cases,
        [Panelist(**panelist) for panelist in batch.panel],
        protocol.planning,
        f"{batch.study.seed}/batch {batch.number}",
        pairwise=protocol.form.kind == "pairwise",
    )


def _store(batch: Batch, plan: Plan) -> None:
    _insert(
        batch,
        [
            Item(
                batch=batch,
                number=index,
                case_id=item.case,
                answer_1_id=item.answers[0].answer,
                answer_2_id=item.answers[1].answer if len(item.answers) == 2 else None,
            )
            for index, item in enumerate(plan.items)
        ],
    )
    items = dict(batch.items.values_list("number", "pk"))
    _insert(
        batch,
        [
            Assignment(
                item_id=items[seat.item],
                reviewer_id=seat.member,
                purpose=Assignment.Purpose.FIRST,
                slot=seat.slot,
                swapped=seat.swapped,
                position=batch.number + position,
            )
            for seat, position in plan.firsts
        ],
    )
    stored = Assignment.objects.filter(item__batch=batch, purpose=Assignment.Purpose.FIRST)
    firsts = {(i, r): pk for i, r, pk in stored.values_list("item__number", "reviewer", "pk")}
    _insert(
        batch,
        [
            Assignment(
                item_id=items[seat.item],
                reviewer_id=seat.member,
                purpose=Assignment.Purpose.REPEAT,
                repeat_of_id=firsts[seat.item, seat.member],
                swapped=len(plan.items[seat.item].answers) == 2 and not seat.swapped,
                position=batch.number + position,
            )
            for seat, position in plan.repeats
        ],
    )


def _insert(batch: Batch, rows: Sequence[M]) -> None:
    for start in range(0, len(rows), _CHUNK):
        with changing(batch.study_id):
            type(rows[0])._default_manager.bulk_create(
                rows[start : start + _CHUNK], ignore_conflicts=True
            )
