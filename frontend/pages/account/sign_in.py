from typing import cast

from allauth.account import views as allauth
from allauth.account.stages import LoginStageController
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotate.accounts import addresses, limits
from annotate.accounts.models import User
from annotate.accounts.second_factor import check_code
from annotate.accounts.sign_in import CodeStage, sign_in_as
from annotate.errors import NotFound
from cases.membership import links, recovery
from cases.membership.first_account import is_unclaimed
from cases.models import SignInLink
from frontend.mail.addresses import link_address
from frontend.pages.carrying import carried
from frontend.pages.study_page import PageForm, user_of
from reviews.showing.blinded import study_card


class CodeForm(PageForm):
    code = forms.CharField(
        label=_("Code"),
        help_text=_("From your authenticator app, or one of your recovery codes."),
        max_length=100,
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}),
    )


@login_not_required
def sign_in(request: HttpRequest) -> HttpResponse:
    if is_unclaimed():
        return redirect("first_account")
    offers = {"sign_on": bool(settings.OIDC_URL), "mail": settings.MAIL_IS_ON}
    view = allauth.LoginView.as_view(extra_context=offers, initial=carried(request).dict())
    response: HttpResponse = view(request)
    return response


@login_not_required
def code_page(request: HttpRequest) -> HttpResponse:
    stage = LoginStageController.enter(request, CodeStage.key)
    if stage is None:
        return redirect("account_login")
    if "cancel" in request.POST:
        return cast(HttpResponse, stage.abort())
    form = CodeForm.of(request)
    form.fields["code"].widget.attrs["autofocus"] = True
    if form.is_valid():
        with form.showing_refusals():
            check_code(request, stage.login.user, form.cleaned_data["code"])
            return cast(HttpResponse, stage.exit())
    return render(request, "account/code.html", {"form": form})


def browser_of(request: HttpRequest) -> str:
    get_token(request)
    return str(request.META["CSRF_COOKIE"])


@login_not_required
def use_link_page(request: HttpRequest, token: str) -> HttpResponse:
    """Only the button spends the link, so a mail scanner that opens it does no harm."""
    current = user_of(request) if request.user.is_authenticated else None
    if current and links.is_own_spent_link(token, current):
        return redirect("home")
    if not limits.may_try_links(request):
        return render(request, "429.html", status=429)
    browser = browser_of(request)
    try:
        link = links.find_link(token, browser)
        if request.method != "POST":
            return _welcome(request, token, link, current)
        if "join" in request.POST and current:  # An invitation proves nothing about them.
            links.use_link(token, browser, current)
            return redirect("home")
        then = reverse("credentials") if link.account else None
        return sign_in_as(request, links.use_link(token, browser), then=then)
    except NotFound:
        limits.note_dead_link(request)
        return render(request, "account/dead_link.html", {"mail": settings.MAIL_IS_ON}, status=404)


def _welcome(
    request: HttpRequest, token: str, link: SignInLink, current: User | None
) -> HttpResponse:
    member = link.member
    owner = member.user if member else link.account
    context = {
        "name": member.name if member else str(owner),
        "title": study_card(member.study).title if member else "Annotate",
        "may_join": current and links.may_join_with(link, current),
        "replaces": current and current != owner,
        "invitation": token if settings.OIDC_URL and owner is None else None,
    }
    return render(request, "account/link.html", context)


@require_POST
def prove_again(request: HttpRequest) -> HttpResponse:
    """A fresh sign-in for someone who has only ever had a link."""
    if not limits.may_try_links(request):
        return render(request, "429.html", status=429)
    user, back = user_of(request), request.POST.get("next", "")
    back = back if url_has_allowed_host_and_scheme(back, None) else reverse("home")
    token = request.POST.get("link", "").strip().rstrip("/").rpartition("/")[2]
    if links.proves_again(token, user):
        return sign_in_as(request, user, then=back)
    limits.note_dead_link(request)
    messages.error(request, gettext("That is not a link that has signed you in."))
    return redirect(back)


@require_POST
def another_device(request: HttpRequest) -> HttpResponse:
    token = links.link_for_another_device(user_of(request))
    link = link_address(token, request.build_absolute_uri("/"))
    context = {"link": link, "minutes": links.DEVICE_LINK_MINUTES}
    return render(request, "account/another_device.html", context)


class AddressForm(PageForm):
    email = forms.EmailField(
        label=_("Email address"),
        help_text=_("The one that you sign in with or, if you have no password, were invited at."),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "username"}),
    )


@login_not_required
def ask_for_link(request: HttpRequest) -> HttpResponse:
    if not settings.MAIL_IS_ON:
        raise NotFound
    form = AddressForm.of(request)
    if form.is_valid():
        with form.showing_refusals():
            address = form.cleaned_data["email"].lower()
            limits.count_attempt(request, "ask_for_link", address)
            addresses.ask_for_link(address)
            return redirect(f"{request.path}?sent")
    sent = "sent" in request.GET and not form.is_bound
    context = {"form": form, "sent": sent, "minutes": recovery.MAILED_LINK_MINUTES}
    return render(request, "account/ask_for_link.html", context)
