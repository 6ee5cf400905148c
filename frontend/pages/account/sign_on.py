"""Single sign-on. The provider's libraries load at its first use, since they would slow a start."""

from contextlib import suppress

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from annotate.accounts import limits
from annotate.accounts.credentials import connect_sign_on, disconnect_sign_on
from annotate.accounts.sign_in import sign_in_as
from annotate.errors import NotFound, Refusal
from cases.membership import sign_on
from cases.membership.recovery import link_to_account
from frontend.mail.account_upkeep import mail_link
from frontend.pages.account.credentials import may_change_sign_in
from frontend.pages.account.sign_in import browser_of
from frontend.pages.study_page import user_of


@login_not_required
@require_POST
def begin(request: HttpRequest) -> HttpResponse:
    then = request.POST.get("next", "")
    purpose = {
        "then": then if url_has_allowed_host_and_scheme(then, None) else "",
        "invitation": request.POST.get("invitation", "")[:100],
    }
    # Whoever is signed in already comes for a fresh sign-in, or as somebody else.
    return _leave(request, purpose, ask_again=request.user.is_authenticated)


@require_POST
def connection(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not may_change_sign_in(request):
        return redirect("credentials")
    if "disconnect" not in request.POST:
        # The provider may remember whoever used this computer before.
        return _leave(request, {"connect": user.get_session_auth_hash()}, ask_again=True)
    disconnect_sign_on(user)
    update_session_auth_hash(request, user)
    messages.success(request, _("Single sign-on is disconnected."))
    return redirect("credentials")


@login_not_required
@require_GET
def finish(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_URL:
        raise NotFound
    from annotate.accounts.provider import who_came_back

    try:
        identity, purpose = who_came_back(request, _callback(request))
        if "connect" in purpose:
            return _connect(request, identity.sign_on_id, purpose["connect"])
        if token := purpose["invitation"]:
            user = sign_on.account_by_link(identity.sign_on_id, token, browser_of(request))
        else:
            user = sign_on.account_by_address(identity.sign_on_id, identity.verified_address)
    except NotFound:
        return _failed(request, _("This invitation no longer works, or not with your account."))
    except Refusal as refusal:
        return _failed(request, _(str(refusal)))
    if request.user == user and not (token or identity.proved_at or user.has_second_factor):
        return _ask_for_other_proof(request, identity.verified_address)
    # An invitation is a fresh sign-in to the account that it makes, and to no other.
    is_fresh = user.last_login is None and (token or not identity.proved_at)
    proved_at = None if is_fresh else identity.proved_at
    return sign_in_as(request, user, then=purpose["then"], proved_at=proved_at)


def _ask_for_other_proof(request: HttpRequest, address: str) -> HttpResponse:
    """Google neither signs anyone in again on request, nor says when it last did."""
    mailed = False
    if address and settings.MAIL_IS_ON:
        limits.count_attempt(request, "ask_for_link", address.lower())
        with suppress(OSError):
            mailed = mail_link(address, link_to_account(user_of(request)))
    member = user_of(request).memberships.select_related("study").first()
    context = {"mailed": mailed and address, "member": member}
    return render(request, "account/other_proof.html", context)


def _leave(request: HttpRequest, purpose: dict[str, str], *, ask_again: bool) -> HttpResponse:
    """By a page, not a redirect: the content security policy lets no form lead to another host."""
    if not settings.OIDC_URL:
        raise NotFound
    from annotate.accounts.provider import address_to_visit

    try:
        limits.count_attempt(request, "begin_sign_on")
        address = address_to_visit(request, _callback(request), purpose, ask_again=ask_again)
    except Refusal as refusal:
        return _failed(request, _(str(refusal)))
    response = render(request, "account/leaving.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


def _connect(request: HttpRequest, sign_on_id: str, asked_by: str) -> HttpResponse:
    if not request.user.is_authenticated or user_of(request).get_session_auth_hash() != asked_by:
        return redirect("credentials")
    connect_sign_on(user_of(request), sign_on_id)
    messages.success(request, _("Single sign-on is connected."))
    return redirect("credentials")


def _callback(request: HttpRequest) -> str:
    path = reverse("sign_on_done")
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def _failed(request: HttpRequest, why: str) -> HttpResponse:
    return render(request, "account/sign_on_failed.html", {"why": why}, status=403)
