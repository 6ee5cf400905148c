"""How much work a draft would make, before anything is planned."""

from dataclasses import dataclass

from django.db.models import Count, Sum

from cases.models import Study
from reviews.batches.creation import panel_of
from reviews.batches.preview import minutes_a_review
from reviews.batches.stock import stock_of
from reviews.models import Bar, Item
from reviews.planning.items import items_within
from reviews.protocol.document import Protocol


@dataclass(frozen=True)
class Outline:
    cases: int
    items: int
    first_reviews: int
    repeats: int  # at most
    reviewers: int
    hours: float  # without training, breaks and third opinions
    first_batch: int  # cases

    @property
    def reviews_each(self) -> int:
        return round((self.first_reviews + self.repeats) / max(self.reviewers, 1))

    @property
    def hours_each(self) -> float:
        return self.hours / max(self.reviewers, 1)


def outline_of(study: Study) -> Outline:
    protocol, stock = Protocol.stored(study.protocol), stock_of(study)
    planning, items = protocol.planning, stock.items + sum(stock.waiting.values())
    if planning.review_budget is not None:
        items = min(items, items_within(planning.review_budget, planning))
    firsts = round(items * (planning.reviews_per_item + planning.double_share))
    repeats = round(firsts * planning.repeat_share)
    return Outline(
        stock.to_come,
        items,
        firsts,
        repeats,
        _reviewers_with_work(study),
        (firsts + repeats) * minutes_a_review(study) / 60,
        min(len(stock.ready), planning.batch_cases),
    )


def _reviewers_with_work(study: Study) -> int:
    """Whoever answered every case has none to review."""
    answered = Bar.objects.filter(case__study=study, why=Bar.Why.ANSWERED).values("member")
    out = answered.annotate(cases=Count("case", distinct=True)).filter(cases=study.cases.count())
    writers = set(out.values_list("member", flat=True))
    return sum(each.member not in writers for each in panel_of(study))


def reviews_a_case(study: Study) -> float:
    """First reviews and repeats, as planned so far or else as outlined. Zero with no answers."""
    planning = Protocol.stored(study.protocol).planning
    items = Item.objects.filter(plan__batch__study=study, voided="")
    planned = items.aggregate(firsts=Sum("reviews"), cases=Count("case", distinct=True))
    if not planned["cases"]:
        outline = outline_of(study)
        planned = {"firsts": outline.first_reviews, "cases": max(outline.cases, 1)}
    return float(planned["firsts"] / planned["cases"] * (1 + planning.repeat_share))
