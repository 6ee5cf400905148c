from allauth.account.utils import perform_login
from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotate.accounts.credentials import set_credentials
from annotate.accounts.sign_in import signed_in_freshly
from annotate.errors import NotFound
from cases import access, links
from frontend.pages.study_page import PageForm, user_of
from reviews.blinded import study_card


@login_not_required
def use_link_page(request: HttpRequest, token: str) -> HttpResponse:
    """Only the button spends the link, so a mail scanner that opens it does no harm."""
    current = user_of(request) if request.user.is_authenticated else None
    if current and links.is_own_spent_link(token, current):
        return redirect("home")
    get_token(request)
    browser = request.META["CSRF_COOKIE"]
    try:
        if request.method == "POST":
            user = links.use_link(token, browser, current if "join" in request.POST else None)
            if "join" in request.POST and current:  # An invitation proves nothing about them.
                return redirect("home")
            response: HttpResponse = perform_login(request, user)
            return response
        link = links.find_link(token, browser)
    except NotFound:
        return render(request, "account/dead_link.html", {"days": links.LINK_DAYS}, status=404)
    context = {
        "name": link.member.name,
        "title": study_card(link.member.study).title,
        "may_join": current and links.may_join_with(link, current),
        "replaces": current and current != link.member.user,
    }
    return render(request, "account/link.html", context)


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


def credentials(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = CredentialsForm.of(request, initial={"email": user.email})
    allowed = signed_in_freshly(request) or not access.guards_password(user)
    if allowed and form.is_valid():
        with form.showing_refusals():
            set_credentials(user, **form.cleaned_data)
            update_session_auth_hash(request, user)
            messages.success(request, _("Saved. You can now sign in from any device."))
            return redirect("home")
    return render(request, "account/credentials.html", {"form": form, "allowed": allowed})
