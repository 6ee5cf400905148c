"""A FHIR date stands for a span of time: "2023-11" is all of that month."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

_DATE = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?)?)?"
)
EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)


class Span(NamedTuple):
    start: datetime
    end: datetime  # the first moment after it
    has_zone: bool = False

    def on_its_own_clock(self) -> "Span":
        """To compare with a date that has no time zone."""
        return Span(self.start.replace(tzinfo=UTC), self.end.replace(tzinfo=UTC))


def span_of(text: str) -> Span | None:
    if not (found := _DATE.fullmatch(text.strip())):
        return None
    year, month, day, hour, minute, second, zone = found.groups()
    clock = f"{hour or '00'}:{minute or '00'}:{second or '00'}{zone or 'Z'}"
    try:
        start = datetime.fromisoformat(f"{year}-{month or '01'}-{day or '01'}T{clock}")
        if day:
            end = start + timedelta(seconds=1 if second else 60 if minute else 86_400)
        else:
            end = (start + timedelta(days=31 if month else 366)).replace(day=1)
    except (ValueError, OverflowError):
        return None
    return Span(start, end, bool(zone))
