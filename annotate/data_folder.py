"""What every command that uses the database does first."""

import os

from django.conf import settings
from django.db import DatabaseError, connection

from annotate.errors import Refusal, cause_of
from annotate.operations.checks import refuse_bad_settings
from annotate.operations.schema import folder_lock, migrate


def prepare_data_folder() -> None:
    """Check the settings, create what is missing, and bring the database up to date."""
    reach_database()
    try:
        migrate()
    except DatabaseError as error:
        raise Refusal(f"Cannot bring the database up to date: {cause_of(error)}.") from error


def open_data_folder() -> None:
    """Like `prepare_data_folder`, for commands that make no sense on a new installation."""
    refuse_new_folder()
    prepare_data_folder()


def refuse_new_folder() -> None:
    if settings.DATABASE_FILE and not settings.DATABASE_FILE.exists():
        raise Refusal(f"There are no studies in {settings.DATA_FOLDER}. Name a folder with --data.")


def reach_database() -> None:
    """With DATABASE_URL and ANNOTATE_SECRET_KEY, no folder is made or needed."""
    refuse_bad_settings(with_database=False)
    if settings.KEY_IS_IN_FOLDER or settings.DATABASE_FILE:
        try:
            with folder_lock(settings.DATA_FOLDER):
                _fill_folder()
        except OSError as error:
            raise Refusal(
                f"Cannot use {settings.DATA_FOLDER} as the data folder: {error.strerror}."
            ) from error
    refuse_bad_settings(with_database=True)


def save_secret_key(key: str) -> None:
    draft = settings.SECRET_KEY_FILE.with_suffix(".new")
    draft.touch(mode=0o600)
    with draft.open("w") as file:
        file.write(key)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(settings.SECRET_KEY_FILE)


def _fill_folder() -> None:
    if settings.KEY_IS_IN_FOLDER:
        if not settings.SECRET_KEY_FILE.exists():
            save_secret_key(settings.SECRET_KEY)
        # Another process may have saved its own since this one read the settings.
        settings.SECRET_KEY = settings.SECRET_KEY_FILE.read_text().strip()
    if settings.DATABASE_FILE and not settings.DATABASE_FILE.exists():
        settings.DATABASE_FILE.touch(mode=0o600)  # It holds the key.
        connection.ensure_connection()  # Turning WAL on does not wait for other processes.
