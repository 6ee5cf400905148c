from allauth.account.utils import perform_login
from django import forms
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from cases.membership.first_account import create_first_account, is_unclaimed, may_claim
from frontend.pages.account.credentials import CredentialsForm
from frontend.server.proxy import is_from_this_computer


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
