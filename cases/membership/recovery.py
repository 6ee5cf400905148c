"""Getting back in: by mail for a forgotten password, and by command for a lost second factor."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotate.accounts import second_factor
from annotate.accounts.addresses import verified_address
from annotate.accounts.credentials import forget_credentials
from annotate.accounts.models import LinkRequest, User
from annotate.jobs.job import Job
from annotate.jobs.leases import as_holder
from cases import access
from cases.membership import links
from cases.membership.members import invited_at
from cases.models import SignInLink
from cases.studies.changes import record

MAILED_LINK_MINUTES = 60
_MAILED_LINK_LASTS = timedelta(minutes=MAILED_LINK_MINUTES)
_LINKS = Job("sign-in links", lasts=timedelta(minutes=2), pause=timedelta(minutes=2))


@dataclass(frozen=True)
class MailedLink:
    name: str
    token: str


def answer_requests(send: Callable[[LinkRequest], None]) -> None:
    """One that cannot be sent comes again, until whoever asked has stopped waiting."""

    def answer(request_id: int) -> None:
        for request in LinkRequest.objects.filter(pk=request_id):
            if timezone.now() - request.asked_at <= _MAILED_LINK_LASTS:
                send(request)
            with as_holder():
                request.delete()

    for request_id in list(LinkRequest.objects.values_list("pk", flat=True)):
        _LINKS.run(request_id, answer)


def account_with(address: str) -> User | None:
    user = User.objects.filter(email=address).first()
    return user if user and user.has_usable_password() else None


def link_to_account(user: User) -> MailedLink:
    return MailedLink(user.name, links.issue_reset_link(user, _MAILED_LINK_LASTS))


def links_for(address: str) -> Iterator[MailedLink]:
    """For the account that has verified it, and for those who have only ever had a link."""
    if (user := account_with(address)) and verified_address(user):
        yield link_to_account(user)
    for member in invited_at(address):
        if member.user is None or member.user.can_sign_in_again:
            continue
        # A coordinator chose this address, so the link opens no more than one of theirs.
        coordinators = member.study.members.filter(coordinates=True, removed_at=None)
        issuer = coordinators.exclude(pk=member.pk).first()
        if issuer and links.may_issue_link(issuer, member):
            yield MailedLink(
                member.name, links.issue_link_on_request(member, issuer, _MAILED_LINK_LASTS)
            )


@transaction.atomic
def reset_sign_in(user: User) -> str:
    """For the command line alone. The link that it returns is then the only way in."""
    second_factor.remove(user)
    forget_credentials(user)
    SignInLink.objects.filter(member__user=user).delete()
    for member in access.memberships(user):
        record(member.study, None, "sign_in.reset", member=member.pk)
    return links.issue_reset_link(user, timedelta(days=links.LINK_DAYS))
