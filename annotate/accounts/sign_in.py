"""When a session last proved who it belongs to."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from annotate.accounts.models import User
from annotate.accounts.sessions import SIGNED_IN_AT
from annotate.errors import Refusal

FRESH_MINUTES = 15


class WrongPassword(Refusal):
    pass


class TooManyAttempts(Refusal):
    pass


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[SIGNED_IN_AT] = time.time()

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Say nothing: the page's header already shows who is signed in."""


def signed_in_freshly(request: HttpRequest) -> bool:
    return bool(time.time() - request.session.get(SIGNED_IN_AT, 0) < FRESH_MINUTES * 60)


def confirm_password(request: HttpRequest, user: User, password: str) -> None:
    """As good as a fresh sign-in, for one request. Failures count against the sign-in's limit."""
    if not (user.email and user.has_usable_password()):
        raise WrongPassword("This needs your password, and you have none. Set one at /account/.")
    try:
        confirmed = Adapter(request).authenticate(request, email=user.email, password=password)
    except ValidationError as error:
        raise TooManyAttempts("Too many wrong passwords. Try again in five minutes.") from error
    if confirmed != user:
        raise WrongPassword("That is not your password.")
