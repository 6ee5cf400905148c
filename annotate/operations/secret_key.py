"""The secret key signs sessions and encrypts second factors, so another one locks people out."""

import os
from contextlib import suppress

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.sessions.models import Session
from django.core import signing
from django.db import connection, transaction
from django.utils import timezone

from annotate.accounts.encryption import decrypt
from annotate.accounts.models import User
from annotate.accounts.sessions import SessionStore
from annotate.audit.models import AuditEntry
from annotate.errors import Refusal

_WAY_BACK = (
    "If it is lost, `annotate reset-secret-key` goes on without it: everyone must then sign in "
    "again, and set up any second factor again."
)


def refuse_another_key() -> None:
    read = {model._meta.db_table for model in (Session, User, AuditEntry, Authenticator)}
    if read - {*connection.introspection.table_names()}:
        return
    file = settings.SECRET_KEY_FILE
    if settings.KEY_IS_IN_FOLDER and not file.exists():
        if User.objects.exists() or AuditEntry.objects.exists():
            raise Refusal(
                f"The database is in use, but its secret key is not in {file}. Copy "
                "secret-key there from the folder that the database was used with, or set "
                f"ANNOTATE_SECRET_KEY to it. {_WAY_BACK}"
            )
    elif not _is_the_key():
        where = file if settings.KEY_IS_IN_FOLDER else "ANNOTATE_SECRET_KEY"
        raise Refusal(
            f"{where} is not the secret key that this database's accounts were signed in with. "
            f"Put the earlier one back. {_WAY_BACK}"
        )


def _is_the_key() -> bool:
    live = Session.objects.filter(expire_date__gt=timezone.now()).order_by("-expire_date")
    if not (newest := live.values_list("session_data", flat=True)[:20]):
        return reads_second_factors()
    signer = signing.Signer(salt=SessionStore().key_salt)
    for signed in newest:
        with suppress(signing.BadSignature):
            return bool(signer.unsign(signed))
    return False


def reads_second_factors() -> bool:
    apps = Authenticator.objects.filter(type=Authenticator.Type.TOTP).values_list("data", flat=True)
    for data in apps:
        with suppress(Refusal):
            return bool(decrypt(data["secret"]))
    return not apps


def forget_second_factors() -> None:
    from annotate.accounts import second_factor  # Its libraries would slow every command.

    for user in User.objects.filter(has_second_factor=True):
        second_factor.remove(user)


@transaction.atomic
def drop_what_the_key_cannot_read() -> None:
    if not _is_the_key():
        Session.objects.all().delete()
    if not reads_second_factors():
        forget_second_factors()


def save_secret_key(key: str) -> None:
    draft = settings.SECRET_KEY_FILE.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(settings.SECRET_KEY_FILE)
