import time

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotate.accounts import second_factor
from annotate.accounts.allauth_internals import generate_totp_secret
from annotate.accounts.encryption import decrypt, encrypt
from annotate.accounts.sign_in import is_fresh, signed_in_freshly
from cases import access
from frontend.pages.account.credentials import may_change_sign_in
from frontend.pages.account.sign_in import CodeForm
from frontend.pages.study_page import user_of

_OFFERED = "offered_secret"
_CODE_GIVEN_AT = "code_given_at"


def manage(request: HttpRequest) -> HttpResponse:
    user, action = user_of(request), request.POST.get("action")
    if not user.has_second_factor:
        return redirect("set_up_second_factor")
    form = CodeForm.of(request, "confirm")
    if form.is_valid():
        with form.showing_refusals():
            second_factor.check_code(request, user, form.cleaned_data["code"])
            request.session[_CODE_GIVEN_AT] = time.time()
            return redirect("second_factor")
    allowed, required = _gave_a_code_lately(request), access.must_have_second_factor(user)
    if allowed and action == "renew":
        return _show_codes(request, second_factor.renew_recovery_codes(user))
    if allowed and action == "remove" and not required:
        second_factor.remove(user)
        update_session_auth_hash(request, user)
        messages.success(request, _("Two-step sign-in is off."))
        return redirect("credentials")
    left = second_factor.recovery_codes_left(user)
    context = {"form": form, "allowed": allowed, "required": required, "left": left}
    return render(request, "account/second_factor.html", context)


def set_up(request: HttpRequest) -> HttpResponse:
    """The first app, or one on a new phone. Until its code is right, nothing changes."""
    user, form = user_of(request), CodeForm.of(request)
    # Reloading the recovery codes sends the form again, and must not offer to replace them.
    is_sent_again = form.is_bound and _OFFERED not in request.session
    if user.has_second_factor and (is_sent_again or not _gave_a_code_lately(request)):
        return redirect("second_factor")
    context = {"form": form, "owed": access.owes_second_factor(user)}
    if not (user.has_second_factor or may_change_sign_in(request)):
        return render(request, "account/set_up_second_factor.html", context)
    if _OFFERED not in request.session:  # It outlives a reload, since the app may have it by now.
        request.session[_OFFERED] = encrypt(generate_totp_secret())
    secret = decrypt(request.session[_OFFERED])
    form.fields["code"].help_text = _("The six digits that the app now shows.")
    if form.is_valid():
        with form.showing_refusals():
            codes = second_factor.set_up(user, secret, form.cleaned_data["code"])
            update_session_auth_hash(request, user)
            del request.session[_OFFERED]
            request.session[_CODE_GIVEN_AT] = time.time()
            return _show_codes(request, codes)
    adapter = second_factor.Adapter()
    address = adapter.build_totp_url(user, secret)
    offer = {
        "address": address,
        "picture": adapter.build_totp_svg(address).rpartition("?>")[2],
        "key": " ".join(secret[start : start + 4] for start in range(0, len(secret), 4)),
    }
    return render(request, "account/set_up_second_factor.html", context | {"offer": offer})


def _gave_a_code_lately(request: HttpRequest) -> bool:
    """A code is enough to change the second factor, but it is no fresh sign-in."""
    return signed_in_freshly(request) or is_fresh(request.session.get(_CODE_GIVEN_AT, 0))


def _show_codes(request: HttpRequest, codes: list[str]) -> HttpResponse:
    return render(request, "account/recovery_codes.html", {"codes": codes})
