"""Settings that can be read but cannot work. `annotate.settings.variables` refuses the rest."""

from collections.abc import Sequence
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import DatabaseError, connection

from annotate.errors import Refusal, cause_of

TAG = "installation"
_KEY_CHARACTERS, _DIFFERENT_CHARACTERS = 32, 8


def refuse_bad_settings(*, with_database: bool) -> None:
    if errors := checks.run_checks(tags=[TAG], databases=["default"] if with_database else None):
        raise Refusal("\n".join(sorted(error.msg for error in errors)))


def check_settings(**_: Any) -> list[checks.Error]:
    several = bool(settings.REDIS_URL)
    key = settings.SECRET_KEY_FILE if settings.KEY_IS_IN_FOLDER else "ANNOTATE_SECRET_KEY"
    sender = settings.DEFAULT_FROM_EMAIL
    faults = [
        (
            len(settings.SECRET_KEY) < _KEY_CHARACTERS
            or len(set(settings.SECRET_KEY)) < _DIFFERENT_CHARACTERS,
            f"{key} is too easy to guess. It takes {_KEY_CHARACTERS} or more random characters, "
            "such as `openssl rand -hex 32` prints.",
        ),
        (
            several and settings.KEY_IS_IN_FOLDER,
            "REDIS_URL needs ANNOTATE_SECRET_KEY too, with one value for every process.",
        ),
        (
            several and connection.vendor != "postgresql",
            "REDIS_URL needs a DATABASE_URL for PostgreSQL: separate workers cannot share SQLite.",
        ),
        (
            several and settings.MAIL_IS_ON and not settings.PUBLIC_URL,
            "EMAIL_URL with REDIS_URL needs ANNOTATE_URL, for the links that workers mail.",
        ),
        (
            "@" not in parseaddr(sender)[1] or not sender.isprintable(),
            "ANNOTATE_MAIL_FROM must look like review@example.org or Name <review@example.org>.",
        ),
        (
            connection.vendor == "postgresql" and not connection.settings_dict["NAME"],
            "DATABASE_URL must end with the database's name, as in postgres://host/annotate.",
        ),
    ]
    return [
        checks.Error(message, id=f"annotate.E{number:03}")
        for number, (holds, message) in enumerate(faults, 1)
        if holds
    ]


def check_database(databases: Sequence[str] | None = None, **_: Any) -> list[checks.Error]:
    """Redis is not asked: reviewing goes on without it, so it must not stop a start."""
    fault = _database_fault() if databases else None
    return [checks.Error(fault, id="annotate.E100")] if fault else []


def _database_fault() -> str | None:
    which = settings.DATABASE_FILE or "that DATABASE_URL names"
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        return f"Cannot open the database {which}: {cause_of(error)}."
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SHOW server_encoding")
            if (encoding := cursor.fetchone()[0]) != "UTF8":
                return f"The database {which} is in {encoding}. Create it with ENCODING 'UTF8'."
    return None
