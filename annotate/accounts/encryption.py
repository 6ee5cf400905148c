"""For secrets that must be read back, so that a copy of the database alone does not give them."""

from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_noop

from annotate.errors import Refusal

if TYPE_CHECKING:  # Few requests need it, and it would slow every start.
    from cryptography.fernet import Fernet


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(text: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(text).decode()
    except InvalidToken as error:
        raise Refusal(
            gettext_noop("The server’s secret key has changed. Tell whoever runs the server.")
        ) from error


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    key = salted_hmac("stored secrets", "", algorithm="sha256").digest()
    return Fernet(urlsafe_b64encode(key))
