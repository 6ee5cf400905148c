"""Which cases can be released, and making a batch of them."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date

from django.db.models import Count, Q
from django.utils import timezone

from annotate.celery import nudge
from annotate.errors import Refusal
from cases import access
from cases.changes import changing, record
from cases.models import Answer, Member, Study
from reviews.models import Assignment, Batch, BatchCase
from reviews.planning.items import count_items
from reviews.planning.staffing import Panelist, check_staffing
from reviews.protocol import Protocol

MAX_BATCH_ITEMS = 100_000


@dataclass(frozen=True)
class Stock:
    """The cases that are in no batch yet."""

    ready: dict[int, int]  # each case's number of items, in the study's random order
    held: int  # waiting for an answer to be normalised or released
    unusable: int  # too few answers to make an item

    @property
    def items(self) -> int:
        return sum(self.ready.values())

    @property
    def to_come(self) -> int:
        return len(self.ready) + self.held


def stock_of(study: Study) -> Stock:
    pairwise = Protocol(**study.protocol).form.kind == "pairwise"
    cases = study.cases.filter(batched=None).annotate(
        kept=Count("answers", filter=~Q(answers__state=Answer.State.EXCLUDED)),
        ready=Count("answers", filter=Q(answers__state=Answer.State.READY)),
    )
    ready_cases, held, unusable = {}, 0, 0
    for case, kept, ready in cases.order_by("number").values_list("pk", "kept", "ready"):
        if not (items := count_items(kept, pairwise=pairwise)):
            unusable += 1
        elif ready < kept:
            held += 1
        else:
            ready_cases[case] = items
    return Stock(ready_cases, held, unusable)


def panel_of(study: Study, chosen: Collection[int] | None = None) -> list[Panelist]:
    load = Count("assignments", filter=Q(assignments__purpose=Assignment.Purpose.FIRST))
    return [
        Panelist(member.pk, member.adjudicates, chosen is None or member.pk in chosen, member.load)
        for member in study.members.filter(reviews=True).annotate(load=load).order_by("pk")
    ]


def items_kept_apart(protocol: Protocol, items_a_case: Collection[int]) -> int:
    return max(items_a_case, default=1) if protocol.planning.same_case == "never" else 1


def create_batch(
    study: Study,
    actor: Member | None,
    cases: int,
    *,
    reviewers: Collection[int] | None = None,
    deadline: date | None = None,
    number: int | None = None,
) -> Batch:
    """Take the next cases and have them planned for these reviewers, or for the whole panel.

    `number` is the batch that the caller means to make, so that asking twice makes one.
    """
    access.require(actor, access.coordinates, study)
    with changing(study.pk, Study.State.OPEN) as study:
        next_number = study.batches.count() + 1
        if number not in (None, next_number):
            raise Refusal(f"Batch {number} has already been made.")
        if deadline and deadline < timezone.localdate():
            raise Refusal("The deadline is in the past.")
        ready = stock_of(study).ready
        if not 1 <= cases <= len(ready):
            raise Refusal(f"A batch cannot hold {cases:,} cases: {len(ready):,} are ready.")
        taken = dict(list(ready.items())[:cases])
        if (items := sum(taken.values())) > MAX_BATCH_ITEMS:
            raise Refusal(
                f"These cases make {items:,} items, and the limit is {MAX_BATCH_ITEMS:,} a batch."
            )
        panel = panel_of(study, reviewers)
        check_staffing(panel, items_kept_apart(Protocol(**study.protocol), taken.values()))
        batch = study.batches.create(
            number=next_number,
            form=study.forms.latest("version"),
            deadline=deadline,
            panel=[asdict(panelist) for panelist in panel],
        )
        BatchCase.objects.bulk_create(BatchCase(batch=batch, case_id=case) for case in taken)
        record(study, actor, "batch.created", batch=batch.pk, cases=cases)
        nudge("reviews.tasks.plan_batch", batch.pk)
    return batch
