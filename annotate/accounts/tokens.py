"""Personal tokens for the API. Using one never counts as a fresh sign-in."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotate.accounts.models import ApiToken, Scope, User
from annotate.audit.chain import sha256
from annotate.db.prepared import Prepared
from annotate.errors import NotFound, Refusal

USUAL_DAYS = 30
MOST_DAYS = 365
NAME_CHARACTERS = 100
_MOST_TOKENS = 50
_PREFIX = "annotate_"  # so that a secret scanner can know one
_NOTE_USE_AFTER = timedelta(minutes=10)  # Otherwise every read would queue for SQLite's writer.


def create_token(
    user: User, name: str, scopes: Collection[str], days: int, *, signed_in_freshly: bool
) -> str:
    """Returns the secret, which cannot be had again."""
    if not signed_in_freshly:
        raise Refusal("Sign in again to make a token.")
    if not 1 <= len(name.strip()) <= NAME_CHARACTERS or not name.isprintable():
        raise Refusal(f"Give the token a name of up to {NAME_CHARACTERS} characters.")
    if not scopes or not set(scopes) <= set(Scope.values):
        raise Refusal(f"Choose one or more of these scopes: {', '.join(Scope.values)}.")
    if not 1 <= days <= MOST_DAYS:
        raise Refusal(f"A token lasts from 1 to {MOST_DAYS} days.")
    if live_tokens(user).count() >= _MOST_TOKENS:
        raise Refusal(f"An account has at most {_MOST_TOKENS} tokens. Revoke one first.")
    secret = _PREFIX + secrets.token_urlsafe(32)  # With 256 random bits, it needs no slow hash.
    user.api_tokens.create(
        name=name.strip(),
        digest=sha256(secret),
        scopes=[scope for scope in Scope.values if scope in scopes],
        expires_at=timezone.now() + timedelta(days=days),
    )
    return secret


def live_tokens(user: User) -> QuerySet[ApiToken]:
    return user.api_tokens.filter(expires_at__gt=timezone.now())


def revoke_token(user: User, token_id: int) -> None:
    if not user.api_tokens.filter(pk=token_id).delete()[0]:
        raise NotFound("This account has no such token.")


def use_token(secret: str) -> ApiToken | None:
    now = timezone.now()
    token = _live.first(sha256(secret), now)
    if token and (token.used_at is None or now - token.used_at > _NOTE_USE_AFTER):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token


def is_live_token(secret: str) -> bool:
    return _live.exists(sha256(secret), timezone.now())


@Prepared
def _live(digest: str, now: datetime) -> QuerySet[ApiToken]:
    return ApiToken.objects.filter(digest=digest, expires_at__gt=now)


def allows(token: ApiToken, scope: Scope) -> bool:
    enough = {Scope.READ, Scope.MANAGE, Scope.KEY} if scope == Scope.READ else {scope}
    return bool(enough & set(token.scopes))
