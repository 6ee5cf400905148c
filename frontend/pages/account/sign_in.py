from allauth.account import views as allauth
from allauth.account.stages import LoginStageController
from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from annotate.accounts.second_factor import check_code
from annotate.accounts.sign_in import CodeStage
from cases.membership.first_account import is_unclaimed
from frontend.pages.study_page import PageForm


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
    response: HttpResponse = allauth.LoginView.as_view(extra_context=offers)(request)
    return response


@login_not_required
def code_page(request: HttpRequest) -> HttpResponse:
    stage = LoginStageController.enter(request, CodeStage.key)
    if stage is None:
        return redirect("account_login")
    response: HttpResponse
    if "cancel" in request.POST:
        response = stage.abort()
        return response
    form = CodeForm.of(request)
    form.fields["code"].widget.attrs["autofocus"] = True
    if form.is_valid():
        with form.showing_refusals():
            check_code(request, stage.login.user, form.cleaned_data["code"])
            response = stage.exit()
            return response
    return render(request, "account/code.html", {"form": form})
