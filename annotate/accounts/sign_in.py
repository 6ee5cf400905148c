"""The steps of every sign-in, and when a session last proved who it belongs to."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.stages import LoginStage
from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotate.accounts.limits import TooManyAttempts
from annotate.accounts.models import User
from annotate.accounts.second_factor import check_code
from annotate.accounts.sessions import SIGNED_IN_AT
from annotate.errors import Refusal

FRESH_MINUTES = 15
_PROVED_AT = "proved_at"


class WrongPassword(Refusal):
    pass


class CodeStage(LoginStage):  # type: ignore[misc]
    """After a password, a link and single sign-on alike. Until it is passed, nobody is in."""

    key = urlname = "sign_in_code"

    def handle(self) -> tuple[HttpResponse | None, bool]:
        return redirect(self.urlname) if self.login.user.has_second_factor else None, True


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.CodeStage"]

    def post_login(self, request: HttpRequest, user: User, **login: Any) -> Any:
        now = request.session[SIGNED_IN_AT] = time.time()
        proved_at = (login["signal_kwargs"] or {}).get(_PROVED_AT, now)
        # Where a provider never says when, the code that was just given is the proof.
        request.session[_PROVED_AT] = proved_at or now * user.has_second_factor
        return super().post_login(request, user, **login)

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Say nothing: the page's header already shows who is signed in."""

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """allauth's own holds the Host header, so that each port would get a new allowance."""
        return str(credentials["email"]).lower()


def sign_in_as(
    request: HttpRequest, user: User, *, then: str | None = None, proved_at: float | None = None
) -> HttpResponse:
    """`proved_at` is for single sign-on, where the provider may have asked long ago."""
    if request.user.is_authenticated:
        logout(request)
    proof = None if proved_at is None else {_PROVED_AT: proved_at}
    response: HttpResponse = perform_login(request, user, redirect_url=then, signal_kwargs=proof)
    return response


def signed_in_freshly(request: HttpRequest) -> bool:
    return is_fresh(request.session.get(_PROVED_AT, 0))


def is_fresh(moment: float) -> bool:
    return time.time() - moment < FRESH_MINUTES * 60


def confirm_identity(request: HttpRequest, user: User, password: str, code: str) -> None:
    """As good as a fresh sign-in, for one request. Failures count against the sign-in's limits."""
    if not (user.email and user.has_usable_password()):
        raise WrongPassword("This needs your password, and you have none. Set one at /account/.")
    try:
        confirmed = Adapter(request).authenticate(request, email=user.email, password=password)
    except ValidationError as error:
        raise TooManyAttempts from error
    if confirmed != user:
        raise WrongPassword("That is not your password.")
    if user.has_second_factor:
        check_code(request, user, code)
