"""A deadline is a day. It lasts until that day has ended everywhere, so it is true in any zone."""

from datetime import date
from zoneinfo import ZoneInfo

from django.utils import timezone

LAST_ZONE = ZoneInfo("Etc/GMT+12")  # twelve hours behind UTC


def earliest_today() -> date:
    """A deadline before this has passed."""
    return timezone.localdate(timezone=LAST_ZONE)
