"""How far a study has come, in counts that say nothing about any system."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import Count, Exists, Max, OuterRef

from adjudication.disputes.counted import counted_reviews, released_items
from adjudication.models import Dispute, Verdict
from adjudication.monitoring.blockers import Blocker, blockers_of
from adjudication.monitoring.looks import LooksProgress, looks_progress
from cases.models import Member, Study
from reviews.batches.creation import plans_of
from reviews.batches.stock import Stock, stock_of
from reviews.guessing.guesses import owed
from reviews.models import Assignment, Guess, Plan, Profile
from reviews.objections.routing import count_unhearable, pending_objections
from reviews.staffing.deadlines import earliest_today
from reviews.staffing.restaffing import count_stranded
from reviews.staffing.roster import profiles_of


@dataclass(frozen=True)
class BatchProgress:
    number: int
    deadline: date | None
    paused: bool
    pending: str  # the state of a plan for it that is not yet released
    cases: int
    cases_pending: int
    items: int
    settled: int

    @property
    def overdue(self) -> bool:
        late = self.deadline is not None and self.deadline < earliest_today()
        return late and self.settled < self.items


@dataclass(frozen=True)
class ReviewerProgress:
    member: Member
    profile: Profile
    done: int
    left: int
    last_review: datetime | None

    @property
    def total(self) -> int:
        return self.done + self.left


@dataclass(frozen=True)
class StudyProgress:
    batches: list[BatchProgress]
    reviewers: list[ReviewerProgress]
    stock: Stock
    disputes: int
    disputes_open: int
    harm_flags: int
    objections_open: int
    # Nobody on the panel is left for these, so nothing waits for them.
    items_stranded: int
    objections_unhearable: int
    blockers: list[Blocker]
    guesses_made: int
    guesses_left: int
    looks: LooksProgress | None

    @property
    def planning(self) -> bool:
        return any(batch.pending == Plan.State.PLANNING for batch in self.batches)

    @property
    def items(self) -> int:
        return sum(batch.items for batch in self.batches)

    @property
    def settled(self) -> int:
        return sum(batch.settled for batch in self.batches)

    @property
    def reviews_done(self) -> int:
        """Those that count, as in the report."""
        return sum(each.done for each in self.reviewers if not each.profile.excluded_because)

    @property
    def reviews_left(self) -> int:
        return sum(reviewer.left for reviewer in self.reviewers)

    @property
    def unfinished(self) -> dict[str, int]:
        """What a lock would cut short."""
        looks = self.looks
        counts = {
            "Cases not yet released": self.stock.to_come
            + sum(batch.cases_pending for batch in self.batches),
            "Looks that may yet be made": max(looks.planned - looks.made, 1)
            if looks and not looks.stopped
            else 0,
            "Items without a verdict": self.items - self.settled - self.items_stranded,
            "Reviews still to do": self.reviews_left,
            "Objections without a ruling": self.objections_open - self.objections_unhearable,
            "Blind guesses still to make": self.guesses_left,
        }
        return {what: count for what, count in counts.items() if count}


def progress_of(study: Study, *, with_names: bool = False) -> StudyProgress:
    disputes = Dispute.objects.filter(item__in=released_items(study))
    guesses = Guess.objects.filter(reviewer__study=study)
    stock, undrawn = stock_of(study), owed(study)
    return StudyProgress(
        batches=_batches(study),
        reviewers=_reviewers(study),
        stock=stock,
        disputes=disputes.count(),
        disputes_open=disputes.filter(settled_at=None).count(),
        harm_flags=disputes.filter(harm=True).count(),
        objections_open=pending_objections(study).count(),
        items_stranded=count_stranded(study),
        objections_unhearable=count_unhearable(study),
        blockers=blockers_of(study, stock, undrawn, with_names=with_names),
        guesses_made=guesses.exclude(made_at=None).count(),
        guesses_left=guesses.filter(made_at=None, reviewer__profile__excluded_because="").count()
        + sum(undrawn.values()),
        looks=looks_progress(study),
    )


def _batches(study: Study) -> list[BatchProgress]:
    has_verdict = Exists(Verdict.objects.filter(item=OuterRef("pk")))
    items = dict(released_items(study).values_list("plan__batch").annotate(Count("pk")))
    settled = dict(
        released_items(study).filter(has_verdict).values_list("plan__batch").annotate(Count("pk"))
    )
    rows = []
    plans = list(plans_of(study))
    for batch in study.batches.all():
        own = [plan for plan in plans if plan.batch_id == batch.pk]
        pending = [plan for plan in own if plan.state != Plan.State.RELEASED]
        rows.append(
            BatchProgress(
                batch.number,
                batch.deadline,
                batch.paused,
                pending[0].state if pending else "",
                sum(plan.cases for plan in own),
                sum(plan.cases for plan in pending),
                items.get(batch.pk, 0),
                settled.get(batch.pk, 0),
            )
        )
    return rows


def _reviewers(study: Study) -> list[ReviewerProgress]:
    work = Assignment.objects.filter(reviewer__study=study).exclude(item=None)
    left = dict(work.to_do().values_list("reviewer").annotate(Count("pk")))
    done = counted_reviews(study).values_list("reviewer").annotate(Count("pk"), Max("submitted_at"))
    tallies = {reviewer: (count, last) for reviewer, count, last in done}
    rows = []
    # A pilot's key holder rates as much as they like, and nothing waits for them.
    for profile in profiles_of(study).filter(member__rates_unblinded=False):
        count, last = tallies.get(profile.pk, (0, None))
        rows.append(ReviewerProgress(profile.member, profile, count, left.get(profile.pk, 0), last))
    return rows
