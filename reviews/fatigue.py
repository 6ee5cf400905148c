"""The caps on a sitting and on a day, and the limits on one item's time."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from zoneinfo import ZoneInfo

from django.db.models import Count, Sum
from django.utils import timezone

from reviews.models import Assignment, Profile
from reviews.protocol import BreaksSection

# The server cannot see whether anyone is reading, so a page left open counts for this long at most.
MOST_ACTIVE = timedelta(minutes=10)


@dataclass(frozen=True)
class Break:
    until: datetime
    ends_the_day: bool
    items: int
    minutes: int

    @property
    def rounded_up(self) -> datetime:
        """A whole minute by which the break is over, for saying when to come back."""
        return (self.until + timedelta(minutes=1)).replace(second=0, microsecond=0)


def zone_of(profile: Profile) -> tzinfo:
    return ZoneInfo(profile.time_zone) if profile.time_zone else timezone.get_default_timezone()


def break_due(profile: Profile, caps: BreaksSection) -> Break | None:
    now = timezone.now()
    today = now.astimezone(zone := zone_of(profile)).date()
    midnight = datetime.combine(today, time.min, zone)
    day = Assignment.objects.filter(reviewer=profile.pk, submitted_at__gte=midnight).aggregate(
        items=Count("pk"), seconds=Sum("seconds", default=0)
    )
    if day["items"] >= caps.items_a_day or day["seconds"] >= 60 * caps.minutes_a_day:
        return Break(midnight + timedelta(days=1), True, day["items"], round(day["seconds"] / 60))
    last = last_submission(profile.pk)
    if last and last.submitted_at:
        until = last.submitted_at + timedelta(minutes=caps.break_minutes)
        too_long = last.sitting_seconds >= 60 * caps.minutes_a_sitting
        if now < until and (too_long or last.place_in_sitting >= caps.items_a_sitting):
            return Break(until, False, last.place_in_sitting, round(last.sitting_seconds / 60))
    return None


def last_submission(reviewer: int) -> Assignment | None:
    submitted = Assignment.objects.filter(reviewer=reviewer, submitted_at__isnull=False)
    return submitted.order_by("-submitted_at", "-turn").first()


def time_shown(assignment: Assignment) -> timedelta:
    return timezone.now() - (assignment.shown_at or timezone.now())


def has_expired(assignment: Assignment, caps: BreaksSection) -> bool:
    limit = caps.item_minutes
    return limit is not None and time_shown(assignment) > timedelta(minutes=limit)


def active_seconds(assignment: Assignment, caps: BreaksSection) -> float:
    most = timedelta(minutes=caps.item_minutes) if caps.item_minutes else MOST_ACTIVE
    return min(time_shown(assignment), most).total_seconds()


def stamp_submission(assignment: Assignment, caps: BreaksSection) -> None:
    """A sitting is a run of reviews with no rest in it as long as the protocol's break."""
    now, last = timezone.now(), last_submission(assignment.reviewer_id)
    just_now = active_seconds(assignment, caps)
    assignment.submitted_at = now
    assignment.seconds += just_now
    assignment.turn = last.turn + 1 if last else 1
    assignment.place_in_sitting, assignment.sitting_seconds = 1, assignment.seconds
    if last and last.submitted_at:
        rest = (now - last.submitted_at).total_seconds() - just_now
        if rest < 60 * caps.break_minutes:
            assignment.place_in_sitting += last.place_in_sitting
            assignment.sitting_seconds += last.sitting_seconds
