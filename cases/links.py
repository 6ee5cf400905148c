"""Sign-in links: the only way into an installation, and the way back for someone locked out."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from annotate.accounts.credentials import create_account
from annotate.accounts.models import User
from annotate.errors import NotFound, Refusal
from cases import access
from cases.changes import changing, record
from cases.models import Member, SignInLink

LINK_DAYS = 14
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
            "They can sign in with their password, or whoever runs the server can make a link "
            "with `annotate links`."
        )
    token = secrets.token_urlsafe(24)
    with changing(member.study_id) as study:
        if actor:
            member.links.filter(used_in="").delete()
        member.links.create(
            digest=_digest(token),
            issued_by=actor,
            expires_at=timezone.now() + timedelta(days=LINK_DAYS),
        )
        record(study, actor, "link.issued", member=member.pk)
    return token


def may_issue_link(actor: Member | None, member: Member) -> bool:
    """Whoever makes a link can use it, so it must not lead to the key or to another study."""
    if member.simulated or member.imported or member.removed_at or (actor and actor.removed_at):
        return False
    if actor is None:
        return True
    # Their own link would turn a stale session into a fresh sign-in; so would a key holder's.
    if member == actor or (member.holds_key and (member.user_id or not actor.holds_key)):
        return False
    return member.user is None or not member.user.memberships.exclude(pk=member.pk).exists()


def find_link(token: str, browser: str) -> SignInLink:
    """A link that this browser can still use. `browser` is any secret that only it holds."""
    link = SignInLink.objects.filter(
        digest=_digest(token), expires_at__gt=timezone.now(), used_in__in=["", _digest(browser)]
    ).first()
    if link is None or not may_issue_link(link.issued_by, link.member):
        raise NotFound
    return link


def is_own_spent_link(token: str, user: User) -> bool:
    """People come back by the link in their mail, long after it has signed them in."""
    links = SignInLink.objects.filter(digest=_digest(token), member__user=user)
    return links.exclude(used_in="").exists()


def may_join_with(link: SignInLink, user: User) -> bool:
    """Whether this is an invitation that an existing account can take up."""
    member = link.member
    # One file can be the subject of several studies, and its key is the same in all of them.
    same_answers = user.memberships.filter(study__source_digest=member.study.source_digest).exclude(
        study__source_digest=""
    )
    blind = Q(reviews=True, rates_unblinded=False)
    is_blind = member.reviews and not member.rates_unblinded
    return not (
        member.user_id
        or user.memberships.filter(study=member.study).exists()
        or same_answers.filter(~blind if is_blind else blind).exists()
    )


def use_link(token: str, browser: str, account: User | None = None) -> User:
    """Spend the link, and return who to sign in: for an invitation, `account` or a new one."""
    with changing(find_link(token, browser).member.study_id) as study:
        link = find_link(token, browser)  # Again, under the lock: it works once.
        member = link.member
        if link.used_in and member.user:
            return member.user
        if account and not may_join_with(link, account):
            raise NotFound
        member.user = member.user or account or create_account(member.name)
        member.save(update_fields=["user"])
        if member.coordinates:
            member.user.creates_studies = True
            member.user.save(update_fields=["creates_studies"])
        link.used_in, link.expires_at = _digest(browser), timezone.now() + _DOUBLE_CLICK
        link.save(update_fields=["used_in", "expires_at"])
        record(study, member, "link.used")
    return member.user


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
