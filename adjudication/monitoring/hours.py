"""Each reviewer's work, by name. It is kept out of the snapshot, which knows only pseudonyms."""

from django.utils import timezone

from adjudication.exports.time_sheet import Hours
from cases import access
from cases.models import Member, Study
from cases.studies.changes import record
from reviews.queue.own_work import contribution_of
from reviews.staffing.roster import profiles_of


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
