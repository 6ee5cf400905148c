from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotate.celery import nudge
from annotate.errors import Refusal
from cases import access
from cases.importing import PersonRow
from cases.material.languages import language_name
from cases.membership.links import issue_link, may_issue_link
from cases.membership.members import Role, add_member
from cases.models import Member, Study
from cases.studies.changes import changing, record
from reviews.models import Profile
from reviews.staffing.slots import search_again

MAX_REVIEWERS = 1_000
_RETRY = timedelta(minutes=5)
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
    access.require(actor, access.coordinates, study)
    with changing(study.pk) as study:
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
        member.invitation_mail, member.mail_retry_at = Member.Mail.DUE, None
        member.save(update_fields=["invitation_mail", "mail_retry_at"])
        record(study, actor, "invitation.mail_asked", member=member.pk)
        nudge("frontend.tasks.send_invitations")


def without_a_link(study: Study, actor: Member | None) -> list[Member]:
    """Those who have never been given a way in."""
    waiting = study.members.filter(user=None, links=None, invitation_mail="")
    return [member for member in waiting if may_issue_link(actor, member)]


def invitations_due() -> QuerySet[Member]:
    due = Member.objects.filter(invitation_mail=Member.Mail.DUE)
    return due.exclude(mail_retry_at__gt=timezone.now())


def claim_invitations() -> Iterator[tuple[Member, str]]:
    """Each member to mail, with a link's token. One that is not noted as mailed comes again."""
    due = invitations_due()
    for member in due.select_related("study"):
        if due.filter(pk=member.pk).update(mail_retry_at=timezone.now() + _RETRY):
            # A coordinator chose the address, so the link opens no more than one of theirs.
            others = member.study.members.filter(removed_at=None).exclude(pk=member.pk)
            try:
                token = issue_link(member, others.filter(coordinates=True).first())
            except Refusal:
                note_mailed(member, accepted=False)
            else:
                yield member, token


def note_mailed(member: Member, *, accepted: bool) -> None:
    state = Member.Mail.SENT if accepted else Member.Mail.REFUSED
    Member.objects.filter(pk=member.pk).update(invitation_mail=state)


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
