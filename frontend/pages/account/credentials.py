from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from annotate.accounts import addresses, limits
from annotate.accounts.credentials import set_credentials
from annotate.accounts.models import User
from annotate.accounts.sign_in import signed_in_freshly
from annotate.errors import Refusal
from cases import access
from cases.membership.first_account import create_first_account, is_unclaimed, may_claim
from frontend.pages.study_page import PageForm, user_of
from frontend.server.proxy import is_from_this_computer


class CredentialsForm(PageForm):
    email = forms.EmailField(
        label=_("Email address"),
        max_length=254,
        help_text=_("To sign in with, and for reminders if this installation sends mail."),
        widget=forms.EmailInput({"autocomplete": "username"}),
    )
    password = forms.CharField(
        label=_("New password"),
        help_text=_("At least 10 characters. Three unrelated words work well."),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


def may_change_sign_in(request: HttpRequest) -> bool:
    return signed_in_freshly(request) or not access.guards_sign_in(user_of(request))


def credentials(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if "confirm" in request.POST or "resend" in request.POST:
        return _verify_address(request, user)
    # Whoever set a password that has since been cleared chose its address too.
    address = user.email if user.has_usable_password() else ""
    form = CredentialsForm.of(request, initial={"email": address})
    allowed = may_change_sign_in(request)
    if allowed and form.is_valid():
        with form.showing_refusals():
            set_credentials(user, **form.cleaned_data)
            update_session_auth_hash(request, user)
            messages.success(request, _("Saved. You can now sign in from any device."))
            return redirect("home")
    context = {"form": form, "allowed": allowed, "sign_on": bool(settings.OIDC_URL)}
    context["may_hand_on"] = not access.guards_sign_in(user)
    context["unverified"] = settings.MAIL_IS_ON and not addresses.verified_address(user) and address
    return render(request, "account/credentials.html", context)


def _verify_address(request: HttpRequest, user: User) -> HttpResponse:
    try:
        if "confirm" in request.POST:
            addresses.confirm_address(user, request.POST["confirm"])
            messages.success(request, _("Your email address is confirmed."))
        elif user.email:
            limits.count_attempt(request, "ask_for_link", user.email)
            addresses.ask_for_link(user.email)
            messages.success(request, _("A mail is on its way."))
    except Refusal as refusal:
        messages.error(request, _(str(refusal)))
    return redirect("credentials")


class FirstAccountForm(CredentialsForm):
    name = forms.CharField(
        label="Your name", max_length=200, widget=forms.TextInput({"autocomplete": "name"})
    )
    field_order = ["name"]


@login_not_required
def first_account(request: HttpRequest) -> HttpResponse:
    if not is_unclaimed():
        return redirect("home")
    local = is_from_this_computer(request)
    allowed = may_claim(request.GET.get("code", ""), from_this_computer=local)
    form = FirstAccountForm.of(request)
    if allowed and form.is_valid():
        with form.showing_refusals():
            user = create_first_account(**form.cleaned_data)
            response: HttpResponse = perform_login(request, user, redirect_url=reverse("new_study"))
            return response
    return render(request, "setup/first_account.html", {"form": form, "allowed": allowed})
