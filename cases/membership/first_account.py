"""The one account that needs no invitation."""

from django.db import transaction
from django.utils.crypto import constant_time_compare, salted_hmac

from annotate.accounts.credentials import create_account, set_credentials
from annotate.accounts.models import User
from annotate.errors import NotFound
from cases.models import Study


def is_unclaimed() -> bool:
    return not (User.objects.exists() or Study.objects.exists())


def claim_code() -> str:
    """`annotate serve` prints it, so that a stranger on the network cannot come first."""
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def may_claim(code: str, *, from_this_computer: bool) -> bool:
    return is_unclaimed() and (from_this_computer or constant_time_compare(code, claim_code()))


@transaction.atomic
def create_first_account(name: str, email: str, password: str) -> User:
    if not is_unclaimed():
        raise NotFound
    user = create_account(name)
    user.change(creates_studies=True)
    set_credentials(user, email, password)
    return user
