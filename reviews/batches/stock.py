"""The cases that have answers in no plan yet."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotate.db.prepared import Prepared
from cases import key
from cases.blinding.runs import newest_run, unreached
from cases.models import Answer, Study
from reviews.models import Round, RoundCase, RunningDesign
from reviews.planning.items import count_items
from reviews.protocol.document import Protocol

_ALL_NUMBERS = 1, 2**31 - 1


@dataclass(frozen=True)
class Stock:
    ready: dict[int, int]  # each case's number of items before any sampling, in the study's order
    waiting: dict[int, int]  # likewise, where an answer is still to be normalised or released
    unusable: int  # too few answers to make an item
    held: int  # of the waiting, those that need the key holder
    late: int  # of the ready, those that are in a batch already, and have new answers

    @property
    def unbatched(self) -> int:
        return len(self.ready) - self.late

    @property
    def being_blinded(self) -> int:
        return len(self.waiting) - self.held

    @property
    def items(self) -> int:
        return sum(self.ready.values())

    @property
    def to_come(self) -> int:
        return len(self.ready) + len(self.waiting)


def stock_of(study: Study, numbers: tuple[int, int] | None = None) -> Stock:
    """Of the cases with these numbers. With an aim, by default those that may yet be needed.

    A round's watched cases are needed whatever their numbers.
    """
    protocol = Protocol.stored(study.protocol)
    if numbers is None and protocol.design and study.launched_at:
        running = RunningDesign.objects.get(study=study)
        numbers = running.numbers_wanted(ahead=len(running.design.steps))
    baselines: dict[int, Any] | None = None
    if protocol.planning.pairs == "baseline":
        found = (
            key.baseline_answers(study).filter(pk__in=_kept(study)).values_list("case", "planned")
        )
        baselines = {case: "old" if planned else "new" for case, planned in found}
    ready, waiting, unusable, held, late = {}, {}, 0, 0, 0
    rows = _unplanned.all(study, *numbers or _ALL_NUMBERS)
    if protocol.design and study.launched_at:
        rows = list(dict.fromkeys((*rows, *_unplanned_but_watched.all(study))))
    for case, new_answers, old_answers, unready, on_hold in rows:
        baseline: Any = "unused" if baselines is None else baselines.get(case, "missing")
        items = count_items(new_answers, old_answers, pairwise=protocol.pairwise, baseline=baseline)
        if not items:
            unusable += 1
        elif unready:
            waiting[case] = items
            held += bool(on_hold)
        else:
            ready[case] = items
            late += bool(old_answers)
    return Stock(ready, waiting, unusable, held, late)


def is_blinded_for_launch(study: Study, stock: Stock | None = None) -> bool:
    """Whether the first batch is what it would be with every answer blinded.

    An exam's stock is known only once all is read, and so is a round's. Imported ratings may be
    of any case.
    """
    frontier = unreached(newest_run(study)).values_list("case__number", flat=True).first()
    if frontier is None:
        return True
    protocol = Protocol.stored(study.protocol)
    if protocol.exam.question or protocol.planning.first_reviews != "panel":
        return False
    if Round.objects.filter(study=study).exists():
        return False
    done = set(study.cases.filter(number__lt=frontier).values_list("pk", flat=True))
    wanted = protocol.planning.batch_cases
    return len(done) >= wanted and len(done & (stock or stock_of(study)).ready.keys()) >= wanted


def _kept(study: Study) -> QuerySet[Answer]:
    """An exam answer whose option is plain needs no review, nor most that have not changed."""
    kept = Answer.objects.filter(case__study=study, chosen="").exclude(state=Answer.State.EXCLUDED)
    return kept.exclude(case__in_round__reviewed=RoundCase.Reviewed.NEVER)


@Prepared
def _unplanned(study: Study, first: int, last: int) -> QuerySet[Answer, Any]:
    return _by_case(_kept(study).filter(case__number__gte=first, case__number__lte=last))


@Prepared
def _unplanned_but_watched(study: Study) -> QuerySet[Answer, Any]:
    return _by_case(_kept(study).filter(case__in_round__reviewed=RoundCase.Reviewed.ALWAYS))


def _by_case(kept: QuerySet[Answer]) -> QuerySet[Answer, Any]:
    new = Q(planned=None)
    return (
        kept.filter(case__in=kept.filter(new).values("case"))
        .values_list("case")
        .annotate(
            new=Count("pk", filter=new),
            old=Count("pk", filter=~new),
            unready=Count("pk", filter=new & ~Q(state=Answer.State.READY)),
            held=Count("pk", filter=new & Q(state=Answer.State.HELD)),
        )
        .order_by("case__number")
    )
