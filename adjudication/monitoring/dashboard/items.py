"""Finding items by their state, case or reviewer. An item is never shown with its answers."""

from dataclasses import dataclass
from typing import Literal, get_args

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet

from adjudication.disputes.counted import released_items
from adjudication.models import Verdict
from cases import access
from cases.importing.splits import HIDDEN
from cases.models import Member, Study
from reviews.models import THIRD_SLOT, Assignment, Item, Plan

Status = Literal["waiting", "disputed", "settled", "harm"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(frozen=True)
class Opinion:
    reviewer: Member | None  # None for a blind coordinator
    is_third: bool
    is_done: bool


@dataclass(frozen=True)
class ItemLine:
    batch: int
    case: str
    question: str
    status: Status
    harm: bool
    opinions: list[Opinion]


def sees_cases(study: Study, actor: Member | None) -> bool:
    """And who reviews them: by either, a blind coordinator could find an item's codes later."""
    return actor is None or actor.holds_key or study.state == Study.State.UNBLINDED


def find_items(
    study: Study,
    actor: Member | None,
    *,
    status: str = "",
    batch: int | None = None,
    search: str = "",
) -> QuerySet[Item]:
    """`search` is looked for in the cases and the reviewers' names, if the actor sees them."""
    access.require(actor, access.coordinates, study)
    settled = Exists(Verdict.objects.filter(item=OuterRef("pk")))
    filters = {
        "waiting": ~settled & Q(dispute=None),
        "disputed": ~settled & Q(dispute__isnull=False),
        "settled": settled,
        "harm": Q(dispute__harm=True),
    }
    items = released_items(study).filter(filters.get(status, Q()))
    if batch is not None:
        items = items.filter(plan__batch__number=batch)
    opinions = Assignment.objects.in_slots()
    if search and not sees_cases(study, actor):
        return items.none()
    if search:
        named = opinions.filter(reviewer__in=study.members.filter(name__icontains=search))
        in_text = Q(question__icontains=search) & ~Q(split=HIDDEN)
        cases = study.cases.filter(in_text | Q(label__icontains=search))
        items = items.filter(Q(case__in=cases) | Q(pk__in=named.values("item")))
    return (
        items.annotate(is_settled=settled)
        .prefetch_related(
            "case",
            "dispute",
            Prefetch("plan", Plan.objects.defer("inputs").select_related("batch")),
            Prefetch("assignments", opinions.select_related("reviewer").order_by("slot")),
        )
        .order_by("pk")
    )


def line_of(item: Item, *, with_case: bool) -> ItemLine:
    """Of an item that `find_items` gave."""
    dispute = getattr(item, "dispute", None)
    return ItemLine(
        item.plan.batch.number,
        item.case.label if with_case else "",
        "" if not with_case else "(Hidden)" if item.case.split == HIDDEN else item.case.question,
        "settled" if vars(item)["is_settled"] else "disputed" if dispute else "waiting",
        bool(dispute and dispute.harm),
        [
            Opinion(
                each.reviewer if with_case else None,
                each.slot == THIRD_SLOT,
                each.state == each.State.SUBMITTED,
            )
            for each in item.assignments.all()
        ],
    )
