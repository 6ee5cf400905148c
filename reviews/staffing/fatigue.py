"""The caps on a sitting and on a day, and the limits on one item's time."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from math import ceil
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import Count, QuerySet, Sum
from django.utils import timezone

from annotate.db.prepared import Prepared
from reviews.forms.responses import Response
from reviews.models import Assignment, Profile
from reviews.protocol.document import BreaksSection

# Without a script, nothing shows whether anyone is reading. An open page counts this long at most.
MOST_ACTIVE = timedelta(minutes=10)
LATEST_FIRST = ("-submitted_at", "-turn")


@dataclass(frozen=True)
class Break:
    until: datetime
    ends_the_day: bool

    @property
    def rounded_up(self) -> datetime:
        """A whole minute by which the break is over, for saying when to come back."""
        return (self.until + timedelta(minutes=1)).replace(second=0, microsecond=0)


class TimeLimit(NamedTuple):
    ends_at: datetime
    seconds_left: int


class Stamp(NamedTuple):
    """Where a submission stands in its reviewer's work."""

    submitted_at: datetime
    turn: int
    place_in_sitting: int
    sitting_seconds: float


def zone_of(profile: Profile) -> tzinfo:
    return ZoneInfo(profile.time_zone) if profile.time_zone else timezone.get_default_timezone()


def _today(profile: Profile) -> tuple[datetime, int, float]:
    """When it began, and its items and active seconds."""
    today = timezone.now().astimezone(zone := zone_of(profile)).date()
    midnight = datetime.combine(today, time.min, zone)
    [(items, seconds)] = _work_since.all(profile.pk, midnight) or [(0, 0.0)]
    return midnight, items, seconds


@Prepared
def _work_since(reviewer: int, start: datetime) -> QuerySet[Assignment, tuple[int, float]]:
    done = Assignment.objects.filter(reviewer=reviewer, submitted_at__gte=start)
    totals = done.values("reviewer").annotate(items=Count("pk"), active=Sum("seconds"))
    return totals.values_list("items", "active")


def items_before_break(profile: Profile, caps: BreaksSection, pace: float) -> int:
    """At `pace` seconds an item, or by the caps on items alone if that is 0."""
    _, items, seconds = _today(profile)
    last, place, sat = last_submission(profile.pk), 0, 0.0
    rested = timezone.now() - timedelta(minutes=caps.break_minutes)
    if last and last.submitted_at > rested:
        place, sat = last.place_in_sitting, last.sitting_seconds
    by_items = min(caps.items_a_day - items, caps.items_a_sitting - place)
    seconds_left = min(60 * caps.minutes_a_day - seconds, 60 * caps.minutes_a_sitting - sat)
    return max(min(by_items, ceil(seconds_left / pace)) if pace else by_items, 0)


def break_due(profile: Profile, caps: BreaksSection) -> Break | None:
    now, (midnight, items, seconds) = timezone.now(), _today(profile)
    if items >= caps.items_a_day or seconds >= 60 * caps.minutes_a_day:
        return Break(midnight + timedelta(days=1), True)
    last = last_submission(profile.pk)
    if last:
        until = last.submitted_at + timedelta(minutes=caps.break_minutes)
        too_long = last.sitting_seconds >= 60 * caps.minutes_a_sitting
        if now < until and (too_long or last.place_in_sitting >= caps.items_a_sitting):
            return Break(until, False)
    return None


def last_submission(reviewer: int) -> Stamp | None:
    found = _stamps.first(reviewer)
    return found and Stamp(*found)


@Prepared
def _stamps(reviewer: int) -> QuerySet[Assignment, Any]:
    submitted = Assignment.objects.filter(reviewer=reviewer, submitted_at__isnull=False)
    return submitted.order_by(*LATEST_FIRST).values_list(*Stamp._fields)


def time_shown(assignment: Assignment) -> timedelta:
    return timezone.now() - (assignment.shown_at or timezone.now())


def time_limit(assignment: Assignment, minutes: int | None) -> TimeLimit | None:
    if minutes is None:
        return None
    left = timedelta(minutes=minutes) - time_shown(assignment)
    return TimeLimit(timezone.now() + left, int(left.total_seconds()))


def has_expired(assignment: Assignment, caps: BreaksSection) -> bool:
    limit = caps.item_minutes
    return limit is not None and time_shown(assignment) > timedelta(minutes=limit)


def count_active_time(assignment: Assignment, caps: BreaksSection, response: Response) -> None:
    """Add the time since the last count: what the page's script saw of it, or else all of it."""
    now, shown = timezone.now(), assignment.shown_at or timezone.now()
    since = max(shown, assignment.counted_to or shown)
    most = timedelta(minutes=caps.item_minutes) if caps.item_minutes else MOST_ACTIVE
    if re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", reported := "".join(response.get("active", ()))):
        most = timedelta(seconds=float(reported))
    elif since > shown:  # A script was counting, and has seen nothing more.
        most = timedelta(0)
    assignment.seconds += min(now - since, most).total_seconds()
    assignment.counted_to = now


def stamp_submission(assignment: Assignment, caps: BreaksSection) -> None:
    """A sitting is a run of reviews with no rest in it as long as the protocol's break."""
    now, last = timezone.now(), last_submission(assignment.reviewer_id)
    assignment.submitted_at = now
    assignment.turn = last.turn + 1 if last else 1
    assignment.place_in_sitting, assignment.sitting_seconds = 1, assignment.seconds
    if last:
        rest = (now - last.submitted_at).total_seconds() - assignment.seconds
        if rest < 60 * caps.break_minutes:
            assignment.place_in_sitting += last.place_in_sitting
            assignment.sitting_seconds += last.sitting_seconds
