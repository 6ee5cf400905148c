from allauth.account.models import EmailAddress
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils.translation import gettext_noop

from annotate.accounts.addresses import note_address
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
            user.save(update_fields=["email", "password"])
            end_access(user)
            note_address(user)
    except IntegrityError as error:
        user.refresh_from_db()
        raise Refusal(gettext_noop("Another account already uses this email address.")) from error


def forget_credentials(user: User) -> None:
    """Leave no password, verified address or single sign-on that someone else could have set up."""
    user.set_unusable_password()
    user.sign_on_id = None
    user.save(update_fields=["password", "sign_on_id"])
    EmailAddress.objects.filter(user=user).delete()
    end_access(user)


def end_access(user: User) -> None:
    """End the account's sessions, API tokens and reset links."""
    User.objects.filter(pk=user.pk).update(generation=F("generation") + 1)
    user.refresh_from_db(fields=["generation"])
    user.api_tokens.all().delete()


def connect_sign_on(user: User, sign_on_id: str) -> None:
    try:
        with transaction.atomic():
            User.objects.filter(pk=user.pk).update(sign_on_id=sign_on_id)
    except IntegrityError as error:
        raise Refusal(gettext_noop("Another account already uses this single sign-on.")) from error
    user.sign_on_id = sign_on_id


def disconnect_sign_on(user: User) -> None:
    if not user.has_usable_password():
        raise Refusal(gettext_noop("Set a password first, so that you can still sign in."))
    with transaction.atomic():
        user.change(sign_on_id=None)
        end_access(user)


def delete_account(user: User) -> None:
    """Its addresses, second factors, tokens and reset links go with it, and so do its sessions."""
    theirs = []
    for session in Session.objects.iterator():
        data = session.get_decoded()
        half_way = data.get("account_login", {}).get("user_pk")  # It waits for a code.
        if data.get(SESSION_KEY) == str(user.pk) or half_way == user_pk_to_url_str(user):
            theirs.append(session.pk)
    Session.objects.filter(pk__in=theirs).delete()
    user.delete()
