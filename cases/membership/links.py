"""Sign-in links: the only way into an installation, and the way back for someone locked out."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from annotate.accounts.credentials import create_account, forget_credentials
from annotate.accounts.models import User
from annotate.audit.chain import sha256
from annotate.errors import NotFound, Refusal
from cases import access
from cases.membership.members import may_become
from cases.models import Member, SignInLink
from cases.studies.changes import changing, record

LINK_DAYS, DEVICE_LINK_MINUTES = 14, 15
# A browser drops the reply to the first of two clicks, so the second must sign it in too.
_DOUBLE_CLICK = timedelta(seconds=30)


def issue_link(member: Member, actor: Member | None = None) -> str:
    """A new token. A coordinator's link cancels the earlier ones, in case one went astray."""
    access.require(actor, access.coordinates, member.study)
    if member.imported:
        raise Refusal(f"{member.name} stands for ratings from a file, and cannot sign in.")
    if not may_issue_link(actor, member):
        raise Refusal(
            f"A link would open more of {member.name}'s account than you may hand out. "
            "They can sign in with their password or single sign-on, or whoever runs the server "
            "can make a link with `annotate links`."
        )
    with changing(member.study_id) as study:
        if actor:
            member.links.filter(used_in="").delete()
        record(study, actor, "link.issued", member=member.pk)
        return _new_link(timedelta(days=LINK_DAYS), member=member, issued_by=actor)


def rescue_key_holder(member: Member, actor: Member, *, signed_in_freshly: bool) -> str:
    """A coordinator could use this link themselves, so the trail and every report say so."""
    with access.acting(actor, access.coordinates, member.study) as study:
        if not may_rescue(actor, member):
            raise Refusal("This is only for another key holder, who is in no other study.")
        if not signed_in_freshly:
            raise Refusal("A link for a key holder takes a fresh sign-in.")
        member.links.filter(used_in="").delete()
        record(study, actor, "link.made_for_key_holder", member=member.pk)
        return _new_link(timedelta(days=LINK_DAYS), member=member, issued_by=actor, is_rescue=True)


def may_rescue(actor: Member | None, member: Member) -> bool:
    if actor is None or actor == member or actor.removed_at or member.removed_at:
        return False
    return member.holds_key and _opens_nothing_else(member)


def link_for_another_device(user: User) -> str:
    """For someone whose session could set a password anyway."""
    if access.guards_sign_in(user):
        raise Refusal("Set a password, and sign in with it on the other device.")
    return issue_reset_link(user, timedelta(minutes=DEVICE_LINK_MINUTES))


def issue_link_on_request(member: Member, issuer: Member, lasts: timedelta) -> str:
    """It holds while `issuer` could have made it. Anyone can ask, so it cancels nothing."""
    with changing(member.study_id) as study:
        record(study, None, "link.asked_for", member=member.pk)
        return _new_link(lasts, member=member, issued_by=issuer)


def issue_reset_link(user: User, lasts: timedelta) -> str:
    """It opens the whole account, so it is for its owner's eyes alone."""
    return _new_link(lasts, account=user, generation=user.generation)


def may_issue_link(actor: Member | None, member: Member) -> bool:
    """Whoever makes a link can use it, so it must not lead to the key or to another study."""
    if member.simulated or member.imported or member.removed_at or (actor and actor.removed_at):
        return False
    if actor is None:
        return True
    # Their own link would turn a stale session into a fresh sign-in; so would a key holder's.
    if member == actor or (member.holds_key and (member.user_id or not actor.holds_key)):
        return False
    return _opens_nothing_else(member)


def _opens_nothing_else(member: Member) -> bool:
    user = member.user
    return user is None or not (user.sign_on_id or user.memberships.exclude(pk=member.pk).exists())


def find_link(token: str, browser: str) -> SignInLink:
    """A link that this browser can still use. `browser` is any secret that only it holds."""
    link = _usable(token, browser).first()
    if link is None or not _holds(link):
        raise NotFound
    return link


def is_invited(member: Member) -> bool:
    """Whether a link for them is out, and would still work."""
    return any(map(_holds, member.links.filter(used_in="", expires_at__gt=timezone.now())))


def is_own_spent_link(token: str, user: User) -> bool:
    """People come back by the link in their mail, long after it has signed them in."""
    return _spent_by(user, token).exists()


def _spent_by(user: User, token: str) -> QuerySet[SignInLink]:
    links = SignInLink.objects.filter(Q(member__user=user) | Q(account=user), digest=sha256(token))
    return links.exclude(used_in="")


def proves_again(token: str, user: User) -> bool:
    """Without a password, the link that signed them in is all that a passer-by would lack.

    An invitation that the account joined with signed nobody in, and could be the passer-by's own.
    """
    signed_in = _spent_by(user, token).filter(Q(member=None) | Q(account=None))
    return not user.can_sign_in_again and signed_in.exists()


def unused_among(tokens: Iterable[str]) -> set[str]:
    by_digest = {sha256(token): token for token in tokens}
    unused = SignInLink.objects.filter(digest__in=by_digest, used_in="")
    return {by_digest[digest] for digest in unused.values_list("digest", flat=True)}


def may_join_with(link: SignInLink, user: User) -> bool:
    """Whether this is an invitation that an existing account can take up."""
    return link.member is not None and may_become(user, link.member)


def use_link(token: str, browser: str, account: User | None = None) -> User:
    """Spend the link, and return who to sign in: for an invitation, `account` or a new one."""
    if account:  # Joining proves nothing about them, so a second click must not sign them in.
        browser = f"{browser} as {account.pk}"
    link = find_link(token, browser)
    if link.member:
        return _use_members_link(link.member.study_id, token, browser, account)
    if account or link.account is None:
        raise NotFound
    _spend(link, token, browser)
    return link.account


def admit(member: Member, user: User) -> None:
    """The caller holds the study's lock."""
    if member.holds_key and member.user_id is None:
        # Whoever handed the key over has seen its link, which must not outlive a second one.
        member.links.filter(used_in="").delete()
    member.change(user=user)
    if member.coordinates:
        user.change(creates_studies=True)


def _use_members_link(study_id: int, token: str, browser: str, account: User | None) -> User:
    with changing(study_id) as study:
        link = find_link(token, browser)  # Again, under the lock: it works once.
        member = study.members.get(links=link)
        if link.used_in and member.user:
            return member.user
        if account and not may_become(account, member):
            raise NotFound
        # A coordinator could have used the last link, and left a way in to the studies that this
        # account joins later. With a second factor, the link alone has proved nothing yet.
        if link.issued_by and member.user and not member.user.has_second_factor:
            forget_credentials(member.user)
        user = member.user or account or create_account(member.name)
        _spend(link, token, browser)
        SignInLink.objects.filter(pk=link.pk).update(account=account)
        admit(member, user)
        record(study, member, "link.used")
    return user


def _new_link(lasts: timedelta, **whose: Any) -> str:
    token = secrets.token_urlsafe(24)
    SignInLink.objects.create(digest=sha256(token), expires_at=timezone.now() + lasts, **whose)
    return token


def _usable(token: str, browser: str) -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(
        digest=sha256(token), expires_at__gt=timezone.now(), used_in__in=["", sha256(browser)]
    )


def _holds(link: SignInLink) -> bool:
    if link.member:
        return (may_rescue if link.is_rescue else may_issue_link)(link.issued_by, link.member)
    return link.account is not None and link.generation == link.account.generation


def _spend(link: SignInLink, token: str, browser: str) -> None:
    ends = min(link.expires_at, timezone.now() + _DOUBLE_CLICK)
    if not _usable(token, browser).update(used_in=sha256(browser), expires_at=ends):
        raise NotFound
