from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db.models import QuerySet

from annotate.errors import Refusal
from annotate.jobs.job import Job
from annotate.jobs.leases import as_holder
from annotate.jobs.nudging import nudge
from cases import access
from cases.importing.people.rows import PersonRow
from cases.material.languages import language_name
from cases.membership.links import issue_link, may_issue_link
from cases.membership.members import Role, add_member
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.models import Profile
from reviews.staffing.slots import search_again

MAX_REVIEWERS = 1_000
_INVITATION = Job("invitation", lasts=timedelta(minutes=2), pause=timedelta(minutes=5))
_REVIEWING = (Role.REVIEWER, Role.ADJUDICATOR)


def invite(
    study: Study,
    actor: Member | None,
    people: Sequence[PersonRow],
    role: Role = Role.ADJUDICATOR,
    *,
    by_mail: bool = False,
    simulated: bool = False,
) -> list[Member]:
    """Add all of these people, or none. A row that says whether they adjudicate has its way."""
    with access.acting(actor, access.coordinates, study) as study:
        panel = study.members.filter(reviews=True, imported=False, removed_at=None).count()
        if role in _REVIEWING and panel + len(people) > MAX_REVIEWERS:
            raise Refusal(f"A panel has at most {MAX_REVIEWERS:,} reviewers.")
        members = [_add(study, actor, person, role, simulated) for person in people]
        if by_mail:
            for member in members:
                if member.email:
                    mail_invitation(member, actor)
        search_again(study)
    return members


def mail_invitation(member: Member, actor: Member | None) -> None:
    access.require(actor, access.coordinates, member.study)
    if not (member.email and may_issue_link(actor, member)):
        raise Refusal(f"No link can be mailed to {member.name}.")
    with changing(member.study_id) as study:
        member.change(invitation_mail=Member.Mail.DUE)
        _INVITATION.revoke(member.pk)
        record(study, actor, "invitation.mail_asked", member=member.pk)
        nudge("frontend.tasks.send_invitations")


def without_a_link(study: Study, actor: Member | None) -> list[Member]:
    """Those who have never been given a way in."""
    waiting = study.members.filter(user=None, links=None, invitation_mail="")
    return [member for member in waiting if may_issue_link(actor, member)]


def invitations_due() -> QuerySet[Member]:
    return Member.objects.filter(invitation_mail=Member.Mail.DUE)


def mail_invitations(send: Callable[[Member, str], bool]) -> None:
    """`send` gets a member and a link's token, and says whether the address was accepted."""

    def mail(member_id: int) -> None:
        due = invitations_due().filter(pk=member_id)
        if (member := due.first()) is None:
            return
        # A coordinator chose the address, so the link opens no more than one of theirs.
        others = member.study.members.filter(removed_at=None).exclude(pk=member.pk)
        try:
            with as_holder():
                token = issue_link(member, others.filter(coordinates=True).first())
        except Refusal:
            accepted = False
        else:
            accepted = send(member, token)
        with as_holder():
            due.update(invitation_mail=Member.Mail.SENT if accepted else Member.Mail.REFUSED)

    for member_id in list(invitations_due().values_list("pk", flat=True)):
        _INVITATION.run(member_id, mail)


def _add(
    study: Study, actor: Member | None, person: PersonRow, role: Role, simulated: bool
) -> Member:
    if role in _REVIEWING and person.adjudicates is not None:
        role = Role.ADJUDICATOR if person.adjudicates else Role.REVIEWER
    member = add_member(
        study, person.name, role, email=person.email, actor=actor, simulated=simulated
    )
    if member.reviews:
        Profile.objects.create(
            member=member,
            profession=person.profession,
            specialties=list(person.specialties),
            years_in_practice=person.years_in_practice,
            country=person.country,
            languages=[language_name(language) for language in person.languages],
            conflicts=list(person.conflicts),
            capacity=person.capacity,
        )
    return member
