"""An account's email address gets no link and no reminder until its owner has verified it."""

from allauth.account.models import EmailAddress, EmailConfirmationHMAC
from django.conf import settings
from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext_noop

from annotate.accounts.models import LinkRequest, User
from annotate.errors import Refusal
from annotate.jobs.nudging import nudge


@transaction.atomic
def ask_for_link(address: str) -> None:
    """It does the same for every address, so that not even its time tells which are known."""
    language = translation.get_language() or settings.LANGUAGE_CODE
    LinkRequest.objects.update_or_create(address=address.lower(), defaults={"language": language})
    nudge("frontend.tasks.sweep_accounts")


def note_address(user: User) -> None:
    """A confirmation names a row, so each new address gets a new one."""
    EmailAddress.objects.filter(user=user).exclude(email=user.email).delete()
    _, is_new = EmailAddress.objects.get_or_create(user=user, email=user.email, primary=True)
    if is_new and user.email and settings.MAIL_IS_ON:
        ask_for_link(user.email)


def verified_address(user: User) -> str:
    verified = EmailAddress.objects.filter(user=user, verified=True)
    return str(verified.values_list("email", flat=True).first() or "")


def confirmation_key(user: User) -> str:
    return str(EmailConfirmationHMAC(EmailAddress.objects.get(user=user)).key)


def confirm_address(user: User, key: str) -> None:
    """Only when signed in: the link alone proves a mailbox, which may be a stranger's."""
    found = EmailConfirmationHMAC.from_key(key)
    if found is None or found.email_address.user_id != user.pk:
        raise Refusal(gettext_noop("That link is too old, or is for another address."))
    found.email_address.set_verified()
