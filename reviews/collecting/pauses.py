"""One collector at a time in an installation, and the rests that endpoints ask for.

Both are rows, so they outlive a restart.
"""

import secrets
import time
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from reviews.models.collecting import Hold

_COLLECTOR = "the collector"  # No endpoint's name has a space.
_LEASE = timedelta(seconds=10)
_LONG_LEASE = timedelta(minutes=3)
_RENEW_SECONDS = 2


class Lease:
    def __init__(self) -> None:
        self._holder, self._renewed = secrets.token_hex(8), -float("inf")

    def keep(self) -> bool:
        """Take it or renew it. False while another collector has it."""
        return time.monotonic() - self._renewed < _RENEW_SECONDS or self._take(_LEASE)

    def keep_for_long(self) -> bool:
        """For work that seldom stops to renew it."""
        return self._take(_LONG_LEASE)

    def _take(self, length: timedelta) -> bool:
        Hold.objects.get_or_create(name=_COLLECTOR)
        now = timezone.now()
        mine = Hold.objects.filter(Q(holder=self._holder) | Q(until__lte=now), name=_COLLECTOR)
        if held := mine.update(holder=self._holder, until=now + length):
            self._renewed = time.monotonic()
        return bool(held)

    def release(self) -> None:
        Hold.objects.filter(name=_COLLECTOR, holder=self._holder).update(until=timezone.now())


def rest(endpoint: str, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    Hold.objects.get_or_create(name=endpoint)
    Hold.objects.filter(name=endpoint, until__lt=until).update(until=until)


def resting() -> dict[str, datetime]:
    holds = Hold.objects.filter(until__gt=timezone.now()).exclude(name=_COLLECTOR)
    return dict(holds.values_list("name", "until"))
