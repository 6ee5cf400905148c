"""Are we on time, and who is stuck?"""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from django.db.models import Count
from django.utils import timezone

from adjudication.monitoring.progress import ReviewerProgress, StudyProgress
from annotate.wording import counted
from cases.models import Member, Study
from reviews.models import Assignment
from reviews.protocol.document import Protocol
from reviews.staffing.deadlines import earliest_today
from reviews.staffing.restaffing import open_vacancies

PACE_DAYS = 7
_DAY = timedelta(days=1)
_HORIZON_DAYS = 3650


@dataclass(frozen=True)
class BatchForecast:
    number: int
    reviews_left: int
    deadline: date | None
    expected: date | None  # None while nobody is reviewing

    @property
    def on_time(self) -> bool | None:
        """None where it cannot be told."""
        if self.deadline and self.deadline < earliest_today():
            return False
        return self.expected <= self.deadline if self.expected and self.deadline else None


@dataclass(frozen=True)
class Schedule:
    reviews_a_day: float
    batches: list[BatchForecast]  # those with work left

    @property
    def has_deadline(self) -> bool:
        return any(batch.deadline for batch in self.batches)

    @property
    def on_time(self) -> bool | None:
        judged = {batch.on_time for batch in self.batches if batch.deadline}
        return False if False in judged else True if judged == {True} else None


@dataclass(frozen=True)
class Stuck:
    member: Member
    why: str
    reviews_left: int


def schedule_of(study: Study) -> Schedule:
    """At the pace of the last week, with the batches done in order, as the queues have them."""
    now, batch = timezone.now(), "item__plan__batch"
    work = Assignment.objects.filter(reviewer__study=study).exclude(item=None).without_unblinded()
    since = max(study.launched_at or now, now - PACE_DAYS * _DAY)
    # A whole day at least: a first busy hour does not go on round the clock.
    recent = work.filter(submitted_at__gte=since, reviewer__imported=False)
    pace = recent.count() / max((now - since) / _DAY, 1)
    to_do = dict(work.to_do().values_list(batch).annotate(Count("pk")))
    vacant = dict(open_vacancies(study).order_by().values_list(batch).annotate(Count("pk")))
    forecasts, ahead = [], 0
    for each in study.batches.all():
        if left := to_do.get(each.pk, 0) + vacant.get(each.pk, 0):
            ahead += 0 if each.paused else left
            moving = pace and not each.paused
            days = min(ceil(ahead / pace), _HORIZON_DAYS) if moving else None
            expected = None if days is None else timezone.localdate() + days * _DAY
            forecasts.append(BatchForecast(each.number, left, each.deadline, expected))
    return Schedule(pace, forecasts)


def stuck_in(study: Study, progress: StudyProgress) -> list[Stuck]:
    """Those with work who are not doing it, the most laden first."""
    absence = Protocol.stored(study.protocol).absence
    stuck = (
        Stuck(row.member, why, row.left)
        for row in progress.reviewers
        if row.left and (why := _why_stuck(study, row, absence))
    )
    return sorted(stuck, key=lambda each: -each.reviews_left)


def _why_stuck(study: Study, row: ReviewerProgress, absence: timedelta) -> str:
    profile, now = row.profile, timezone.now()
    if not profile.takes_work:
        return profile.standing
    began = max(profile.invited_at, study.launched_at or now)
    if (idle := now - (profile.last_active_at or began)) < absence:
        return ""
    hours = int(idle.total_seconds() // 3600)
    span = counted(idle.days, "day") if idle.days else counted(hours, "hour")
    return f"{profile.standing or 'No review'} {'after' if profile.standing else 'for'} {span}"
