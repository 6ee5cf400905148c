"""How often something may be tried. The rates are in the settings, and allauth counts."""

from django.core.cache import cache
from django.http import HttpRequest
from django.utils.translation import gettext_noop

from annotate.accounts.allauth_internals import ratelimit
from annotate.errors import Refusal

_APP = "allauth.account"
_BARRED_SECONDS = 60


class TooManyAttempts(Refusal):
    def __init__(self) -> None:
        super().__init__(gettext_noop("Too many attempts. Try again later."))


def count_attempt(request: HttpRequest, action: str, key: str | None = None) -> None:
    if not ratelimit.consume(request, app=_APP, action=action, key=key, limit_get=True):
        raise TooManyAttempts


def forget_attempts(request: HttpRequest, action: str, key: str) -> None:
    ratelimit.clear(request, app=_APP, action=action, key=key)


def note_dead_link(request: HttpRequest) -> None:
    try:
        count_attempt(request, "dead_link")
    except TooManyAttempts:
        cache.set(_bar_on(request), True, _BARRED_SECONDS)


def may_try_links(request: HttpRequest) -> bool:
    """One read, since a whole panel may open their links at once from one address."""
    return not cache.has_key(_bar_on(request))


def _bar_on(request: HttpRequest) -> str:
    return f"barred-from-links:{ratelimit.get_ip(request)}"
