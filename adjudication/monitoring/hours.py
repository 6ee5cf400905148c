"""Each reviewer's hours, for paying honoraria. They are by name, so no snapshot has them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from django.utils import timezone

from adjudication.exports.csv_lines import Cell, csv_lines, yes_no
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.queue.own_work import contribution_of
from reviews.staffing.roster import profiles_of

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


def hours_worked(study: Study, actor: Member | None) -> list[Hours]:
    """Removed and excluded reviewers too: their time was spent all the same."""
    access.require(actor, access.coordinates, study)
    record(study, actor, "export.made", format="time sheet")
    profiles = profiles_of(study).filter(member__imported=False).order_by("member")
    members = (profile.member for profile in profiles)
    return [_hours(member) for member in sorted(members, key=lambda m: m.name.casefold())]


def _hours(member: Member) -> Hours:
    work = contribution_of(member)
    return Hours(
        name=member.name,
        email=member.email or (member.user and member.user.email) or "",
        reviews=work.reviews,
        training_items=work.training,
        active_hours=work.hours,
        first_day=timezone.localdate(work.first) if work.first else None,
        last_day=timezone.localdate(work.last) if work.last else None,
    )


def time_sheet_lines(panel: Iterable[Hours], *, simulated: bool) -> Iterator[str]:
    return csv_lines(COLUMNS, (_row(hours, simulated) for hours in panel))


def _row(hours: Hours, simulated: bool) -> dict[str, Cell]:
    return vars(hours) | {
        "active_hours": f"{hours.active_hours:.2f}",
        "first_day": hours.first_day.isoformat() if hours.first_day else None,
        "last_day": hours.last_day.isoformat() if hours.last_day else None,
        "simulated": yes_no(simulated),
    }
