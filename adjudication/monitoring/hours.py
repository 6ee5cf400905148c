"""Each reviewer's hours, for paying honoraria. They are by name, so no snapshot has them."""

from collections.abc import Iterator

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


def time_sheet_lines(study: Study, actor: Member | None) -> Iterator[str]:
    """Removed and excluded reviewers too: their time was spent all the same."""
    access.require(actor, access.coordinates, study)
    record(study, actor, "export.made", format="time sheet")
    profiles = profiles_of(study).filter(member__imported=False).order_by("member")
    members = (profile.member for profile in profiles)
    rows = [_row(member, study) for member in sorted(members, key=lambda m: m.name.casefold())]
    return csv_lines(COLUMNS, rows)


def _row(member: Member, study: Study) -> tuple[Cell, ...]:
    work = contribution_of(member)
    email = member.email or (member.user and member.user.email) or ""
    zone = timezone.get_default_timezone()  # A file is the same whoever downloads it.
    days = (
        timezone.localdate(at, zone).isoformat() if at else None for at in (work.first, work.last)
    )
    done = work.reviews, work.training, f"{work.hours:.2f}"
    return member.name, email, *done, *days, yes_no(study.simulated)
