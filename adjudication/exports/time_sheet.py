"""Each reviewer's hours as one row of a CSV file, for paying honoraria."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from adjudication.exports.csv_lines import Cell, csv_lines, yes_no

COLUMNS = (
    "name",
    "email",
    "reviews",
    "training_items",
    "active_hours",
    "first_day",
    "last_day",
    "simulated",
)


@dataclass(frozen=True)
class Hours:
    name: str
    email: str
    reviews: int
    training_items: int
    active_hours: float
    first_day: date | None
    last_day: date | None


def time_sheet_lines(panel: Iterable[Hours], *, simulated: bool) -> Iterator[str]:
    return csv_lines(COLUMNS, (_row(hours, simulated) for hours in panel))


def _row(hours: Hours, simulated: bool) -> dict[str, Cell]:
    return vars(hours) | {
        "active_hours": f"{hours.active_hours:.2f}",
        "first_day": hours.first_day.isoformat() if hours.first_day else None,
        "last_day": hours.last_day.isoformat() if hours.last_day else None,
        "simulated": yes_no(simulated),
    }
