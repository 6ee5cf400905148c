from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import translation
from django.views.decorators.http import require_POST

from annotate.accounts import tokens
from annotate.accounts.models import Scope
from annotate.accounts.sign_in import signed_in_freshly
from frontend.pages.study_page import PageForm, user_of


class TokenForm(PageForm):
    name = forms.CharField(
        label="Name",
        help_text="What will use it, so that you know later which one to revoke.",
        max_length=tokens.NAME_CHARACTERS,
    )
    scopes = forms.MultipleChoiceField(
        label="What may it do?",
        help_text="It can never do more than you can.",
        choices=Scope.choices,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    days = forms.IntegerField(label="Days until it expires", initial=tokens.USUAL_DAYS)


def tokens_page(request: HttpRequest) -> HttpResponse:
    translation.activate(settings.LANGUAGE_CODE)
    user, fresh = user_of(request), signed_in_freshly(request)
    form, secret = TokenForm.of(request), None
    if form.is_valid():
        with form.showing_refusals():
            secret = tokens.create_token(user, **form.cleaned_data, signed_in_freshly=fresh)
    context = {"form": form, "fresh": fresh, "secret": secret, "tokens": tokens.live_tokens(user)}
    return render(request, "account/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(user_of(request), token_id)
    messages.success(request, "The token is revoked.")
    return redirect("tokens")
