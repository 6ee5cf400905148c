"""An authenticator app, with recovery codes.

Every sign-in to an account that has one asks for a code, and setting one up ends the account's
other sessions and its tokens. So whoever is in such an account has given a code.
"""

from typing import Any

from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from django.db import transaction
from django.http import HttpRequest
from django.utils.translation import gettext_noop

from annotate.accounts import encryption, limits
from annotate.accounts.allauth_internals import TOTP, RecoveryCodes, validate_totp_code
from annotate.accounts.credentials import end_access
from annotate.accounts.models import User
from annotate.errors import Refusal

_KINDS = {Authenticator.Type.TOTP: TOTP, Authenticator.Type.RECOVERY_CODES: RecoveryCodes}


class WrongCode(Refusal):
    def __init__(self) -> None:
        super().__init__(gettext_noop("That code is wrong, or has been used. Try the next one."))


class SecondFactorOwed(Refusal):
    pass


class Adapter(DefaultMFAAdapter):  # type: ignore[misc]
    encrypt = staticmethod(encryption.encrypt)
    decrypt = staticmethod(encryption.decrypt)


@transaction.atomic
def set_up(user: User, secret: str, code: str) -> list[str]:
    """In place of any earlier app. Returns the recovery codes, which are not shown again."""
    if not validate_totp_code(secret, code):
        raise WrongCode
    _start_anew(user, has_one=True)
    TOTP.activate(user, secret).validate_code(code)  # That spends it.
    return renew_recovery_codes(user)


@transaction.atomic
def remove(user: User) -> None:
    _start_anew(user, has_one=False)


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    _recovery_codes(user).delete()
    return list(RecoveryCodes.activate(user).get_unused_codes())


def recovery_codes_left(user: User) -> int:
    return sum(len(RecoveryCodes(row).get_unused_codes()) for row in _recovery_codes(user))


def check_code(request: HttpRequest, user: User, code: str) -> None:
    """From the app, or a recovery code. Either works once."""
    limits.count_attempt(request, "wrong_code", str(user.pk))
    rows = Authenticator.objects.filter(user=user)
    if not any(_KINDS[row.type](row).validate_code(code) for row in rows):
        raise WrongCode
    limits.forget_attempts(request, "wrong_code", str(user.pk))


def _recovery_codes(user: User) -> Any:
    return Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES)


def _start_anew(user: User, *, has_one: bool) -> None:
    user.change(has_second_factor=has_one)
    Authenticator.objects.filter(user=user).delete()
    end_access(user)
