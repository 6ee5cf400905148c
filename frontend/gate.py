"""Who is asking, and whether they may come in at all."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render

from annotate.accounts.models import User
from cases import access
from frontend.pages.stale import entries_of

_BEFORE_A_SECOND_FACTOR = {
    *("set_up_second_factor", "set_language", "account_logout"),
    *("use_link", "sign_on", "sign_on_done"),
}
_HEALTH = ("health", "live", "ready")
_AUTOSAVES = ("draft", "write_draft")


class Backend(AuthenticationBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> User | None:
        return access.account.first(user_id)


class Gate(LoginRequiredMiddleware):
    """Sends strangers to sign in, and those who owe a second factor to set one up."""

    def process_view(
        self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: dict[str, Any]
    ) -> HttpResponseBase | None:
        name = request.resolver_match.url_name if request.resolver_match else None
        if name in _HEALTH:  # Finding the account would wait for the database.
            return None
        if not isinstance(request.user, User):
            detour = super().process_view(request, view_func, view_args, view_kwargs)
        elif access.owes_second_factor(request.user) and name not in _BEFORE_A_SECOND_FACTOR:
            detour = redirect("set_up_second_factor")
        else:
            return None
        # A redirect would lose what a reviewer entered. The autosave keeps its own.
        is_review = request.method == "POST" and "token" in view_kwargs and name not in _AUTOSAVES
        if detour and is_review:
            context = {"entries": entries_of(request)}
            return render(request, "account/interrupted.html", context, status=403)
        return detour
