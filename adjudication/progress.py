"""How far a study has come, in counts that say nothing about any system."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from adjudication.completion import unstaffed_disputes
from adjudication.models import Dispute, Verdict
from cases.models import Member, Study
from reviews.batches import Stock, stock_of
from reviews.guesses import owed
from reviews.models import Assignment, Guess, Item
from reviews.queue import TO_DO, released
from reviews.vacancies import vacant_first_slots


@dataclass(frozen=True)
class BatchProgress:
    number: int
    deadline: date | None
    released: bool
    cases: int
    items: int
    settled: int

    @property
    def overdue(self) -> bool:
        late = self.deadline is not None and self.deadline < timezone.localdate()
        return late and self.settled < self.items


@dataclass(frozen=True)
class ReviewerProgress:
    member: Member
    done: int
    left: int
    last_review: datetime | None

    @property
    def total(self) -> int:
        return self.done + self.left


@dataclass(frozen=True)
class Progress:
    batches: list[BatchProgress]
    reviewers: list[ReviewerProgress]
    stock: Stock
    disputes: int
    disputes_open: int
    harm_flags: int
    unstaffed_items: int  # Everyone who could take them has already had them.
    guesses_made: int
    guesses_left: int

    @property
    def planning(self) -> bool:
        return not all(batch.released for batch in self.batches)

    @property
    def items(self) -> int:
        return sum(batch.items for batch in self.batches)

    @property
    def settled(self) -> int:
        return sum(batch.settled for batch in self.batches)

    @property
    def reviews_done(self) -> int:
        return sum(reviewer.done for reviewer in self.reviewers)

    @property
    def reviews_left(self) -> int:
        return sum(reviewer.left for reviewer in self.reviewers)

    @property
    def unfinished(self) -> dict[str, int]:
        """What a lock would cut short."""
        counts = {
            "Cases not yet released": self.stock.to_come
            + sum(batch.cases for batch in self.batches if not batch.released),
            "Items without a verdict": self.items - self.settled,
            "Reviews still to do": self.reviews_left,
            "Blind guesses still to make": self.guesses_left,
        }
        return {what: count for what, count in counts.items() if count}


def released_items(study: Study) -> QuerySet[Item]:
    return Item.objects.filter(batch__study=study, batch__released_at__isnull=False)


def progress_of(study: Study) -> Progress:
    disputes = Dispute.objects.filter(item__batch__study=study)
    guesses = Guess.objects.filter(reviewer__study=study)
    vacant = vacant_first_slots().filter(reviewer__study=study).values("item").distinct()
    return Progress(
        batches=_batches(study),
        reviewers=_reviewers(study),
        stock=stock_of(study),
        disputes=disputes.count(),
        disputes_open=disputes.filter(settled_at=None).count(),
        harm_flags=disputes.filter(harm=True).count(),
        unstaffed_items=vacant.count()
        + unstaffed_disputes().filter(item__batch__study=study).count(),
        guesses_made=guesses.exclude(made_at=None).count(),
        guesses_left=guesses.filter(made_at=None).count() + owed(study),
    )


def _batches(study: Study) -> list[BatchProgress]:
    has_verdict = Exists(Verdict.objects.filter(item=OuterRef("pk")))
    items = dict(released_items(study).values_list("batch").annotate(Count("pk")))
    settled = dict(
        released_items(study).filter(has_verdict).values_list("batch").annotate(Count("pk"))
    )
    return [
        BatchProgress(
            batch.number,
            batch.deadline,
            batch.released_at is not None,
            batch.size,
            items.get(batch.pk, 0),
            settled.get(batch.pk, 0),
        )
        for batch in study.batches.annotate(size=Count("cases")).order_by("number")
    ]


def _reviewers(study: Study) -> list[ReviewerProgress]:
    assignments = released(Assignment.objects.filter(reviewer__study=study))
    tallies = {
        reviewer: tally
        for reviewer, *tally in assignments.values_list("reviewer").annotate(
            done=Count("pk", filter=Q(state=Assignment.State.SUBMITTED)),
            left=Count("pk", filter=Q(state__in=TO_DO)),
            last=Max("submitted_at"),
        )
    }
    return [
        ReviewerProgress(member, *tallies.get(member.pk, (0, 0, None)))
        for member in study.members.filter(reviews=True)
    ]
