"""Whose account single sign-on opens. Like a link, it lets in nobody who was not invited."""

from django.db import transaction
from django.utils.translation import gettext_noop

from annotate.accounts.credentials import connect_sign_on, create_account
from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from cases.membership import links
from cases.membership.members import invited_at, may_become
from cases.models import Member
from cases.studies.changes import changing, record


@transaction.atomic
def account_by_link(sign_on_id: str, token: str, browser: str) -> User:
    """The link shows that they were invited, so their address does not matter."""
    member = links.find_link(token, browser).member
    if member is None or member.user_id:
        raise NotFound
    user = User.objects.filter(sign_on_id=sign_on_id).first() or _new_account(member, sign_on_id)
    return links.use_link(token, browser, user)


@transaction.atomic
def account_by_address(sign_on_id: str, verified_address: str) -> User:
    """Only a newcomer takes up invitations like this: nobody is put into a study unasked."""
    if user := User.objects.filter(sign_on_id=sign_on_id).first():
        return user
    if not verified_address:
        raise Refusal(
            gettext_noop(
                "The provider has not verified your email address. Open your invitation link, "
                "or sign in another way and connect single sign-on on your account’s page."
            )
        )
    # Its owner typed an account's address, and nobody verified it, so a match opens nothing.
    if not User.objects.filter(email=verified_address.lower()).exists():
        for member in invited_at(verified_address):
            user = _take_up(member, user, sign_on_id)
    if user is None:
        raise Refusal(
            gettext_noop(
                "No invitation is waiting for your email address. If you have an account, "
                "sign in another way and connect single sign-on on your account’s page."
            )
        )
    return user


def _take_up(member: Member, user: User | None, sign_on_id: str) -> User | None:
    with changing(member.study_id) as study:
        member.refresh_from_db()
        is_open = not member.user_id and links.is_invited(member)
        if not is_open or (user and not may_become(user, member)):
            return user
        user = user or _new_account(member, sign_on_id)
        links.admit(member, user)
        member.links.all().delete()
        record(study, member, "invitation.taken_up")
    return user


def _new_account(member: Member, sign_on_id: str) -> User:
    user = create_account(member.name)
    connect_sign_on(user, sign_on_id)
    return user
