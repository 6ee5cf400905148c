"""When a session last proved who it belongs to."""

import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from annotate.accounts.models import User

FRESH_MINUTES = 15
_SIGNED_IN_AT = "signed_in_at"


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        request.session[_SIGNED_IN_AT] = time.time()

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Say nothing: the page's header already shows who is signed in."""


def signed_in_freshly(request: HttpRequest) -> bool:
    return bool(time.time() - request.session.get(_SIGNED_IN_AT, 0) < FRESH_MINUTES * 60)
