"""The cases that have answers in no plan yet."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from cases import key
from cases.models import Answer, Study
from reviews.planning.items import count_items
from reviews.protocol.document import Protocol


@dataclass(frozen=True)
class Stock:
    ready: dict[int, int]  # each case's number of items before any sampling, in the study's order
    waiting: dict[int, int]  # likewise, where an answer is still to be normalised or released
    unusable: int  # too few answers to make an item

    @property
    def held(self) -> int:
        return len(self.waiting)

    @property
    def items(self) -> int:
        return sum(self.ready.values())

    @property
    def to_come(self) -> int:
        return len(self.ready) + self.held


def stock_of(study: Study) -> Stock:
    protocol = Protocol.stored(study.protocol)
    baselines: dict[int, Any] | None = None
    if protocol.planning.pairs == "baseline":
        found = (
            key.baseline_answers(study).filter(pk__in=_kept(study)).values_list("case", "planned")
        )
        baselines = {case: "old" if planned else "new" for case, planned in found}
    ready, waiting, unusable = {}, {}, 0
    for case, new_answers, old_answers, unready in _unplanned(study):
        baseline: Any = "unused" if baselines is None else baselines.get(case, "missing")
        items = count_items(new_answers, old_answers, pairwise=protocol.pairwise, baseline=baseline)
        if not items:
            unusable += 1
        elif unready:
            waiting[case] = items
        else:
            ready[case] = items
    return Stock(ready, waiting, unusable)


def _kept(study: Study) -> QuerySet[Answer]:
    """An exam answer whose option is plain needs no review."""
    return Answer.objects.filter(case__study=study, chosen="").exclude(state=Answer.State.EXCLUDED)


def _unplanned(study: Study) -> QuerySet[Answer, Any]:
    kept, new = _kept(study), Q(planned=None)
    return (
        kept.filter(case__in=kept.filter(new).values("case"))
        .values_list("case")
        .annotate(
            new=Count("pk", filter=new),
            old=Count("pk", filter=~new),
            unready=Count("pk", filter=new & ~Q(state=Answer.State.READY)),
        )
        .order_by("case__number")
    )
