"""The caps on a sitting and on a day. They follow from the times of a reviewer's submissions."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise

from django.utils import timezone

from cases.models import Member
from reviews.protocol import BreaksSection


@dataclass(frozen=True)
class Break:
    until: datetime
    ends_the_day: bool
    after_items: int

    @property
    def rounded_up(self) -> datetime:
        """A whole minute by which the break is over, for saying when to come back."""
        return (self.until + timedelta(minutes=1)).replace(second=0, microsecond=0)


def break_due(reviewer: Member, caps: BreaksSection) -> Break | None:
    """A sitting is a run of reviews with no pause in it as long as the protocol's break."""
    now = timezone.localtime()
    midnight = datetime.combine(now.date(), time.min, now.tzinfo)
    if reviewer.assignments.filter(submitted_at__gte=midnight).count() >= caps.items_a_day:
        return Break(midnight + timedelta(days=1), True, caps.items_a_day)

    pause = timedelta(minutes=caps.break_minutes)
    submitted = reviewer.assignments.exclude(submitted_at=None).order_by("-submitted_at")
    newest_first = submitted.values_list("submitted_at", flat=True)
    if not newest_first[caps.items_a_sitting - 1 :].exists():
        return None
    times = [at for at in newest_first[: caps.items_a_sitting] if at]
    if all(later - earlier < pause for later, earlier in pairwise([timezone.now(), *times])):
        return Break(times[0] + pause, False, caps.items_a_sitting)
    return None
