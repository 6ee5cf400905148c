"""Sessions that end when they are left alone, and at a fixed age however much they are used."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db import OperationalError
from django.db.models import QuerySet
from django.utils import timezone

from annotate.db.prepared import Prepared

SIGNED_IN_AT = "signed_in_at"
_NOTE_USE_AFTER = timedelta(minutes=1)  # Otherwise every page would queue for SQLite's writer.


class SessionStore(db.SessionStore):
    """The row says when it ends. The cookie merely lasts as long as a session can."""

    def load(self) -> dict[str, Any]:
        now = timezone.now()
        if (row := _live.first(self.session_key or "", now)) is None:
            self._session_key = None
            return {}
        data: dict[str, Any] = self.decode(row[0])
        ends = _end_of(data, now)
        if ends <= now:  # The limit has been shortened.
            self._session_key = None
            return {}
        if abs(ends - row[1]) > min(_NOTE_USE_AFTER, (ends - now) / 2):
            with suppress(OperationalError):  # A full disk must not stop people from reading.
                Session.objects.filter(pk=self.session_key).update(expire_date=ends)
        return data

    def get_expiry_date(self, **kwargs: Any) -> datetime:
        return _end_of(dict(self.items()), timezone.now())


@Prepared
def _live(key: str, now: datetime) -> QuerySet[Session, tuple[str, datetime]]:
    rows = Session.objects.filter(pk=key, expire_date__gt=now)
    return rows.values_list("session_data", "expire_date")


def _end_of(data: dict[str, Any], now: datetime) -> datetime:
    began = datetime.fromtimestamp(data[SIGNED_IN_AT], UTC) if SIGNED_IN_AT in data else now
    return min(
        now + timedelta(seconds=settings.SESSION_IDLE_SECONDS),
        began + timedelta(seconds=settings.SESSION_COOKIE_AGE),
    )


def is_signed_in_session(key: str) -> bool:
    return SIGNED_IN_AT in SessionStore(key)
