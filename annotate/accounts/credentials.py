from allauth.account.models import EmailAddress
from django.db import IntegrityError, transaction
from django.utils.translation import gettext_noop

from annotate.accounts.models import User
from annotate.errors import Refusal


def create_account(name: str) -> User:
    user = User(name=name)
    user.set_unusable_password()
    user.save()
    return user


def set_credentials(user: User, email: str, password: str) -> None:
    """Let the user sign in with this address and password. Other sessions and tokens end."""
    user.email = email.lower()
    user.set_password(password)
    try:
        with transaction.atomic():
            user.save()
            user.api_tokens.all().delete()
            EmailAddress.objects.update_or_create(
                user=user, defaults={"email": user.email, "primary": True}
            )
    except IntegrityError as error:
        user.refresh_from_db()
        raise Refusal(gettext_noop("Another account already uses this email address.")) from error
