from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError

from annotate.errors import Refusal


def prepare_data_folder() -> None:
    """Create the folder and its secret key on first use, and bring the database up to date."""
    try:
        settings.DATA_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not settings.SECRET_KEY_FILE.exists():
            draft = settings.SECRET_KEY_FILE.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(settings.SECRET_KEY)
            draft.replace(settings.SECRET_KEY_FILE)
        if settings.DATABASE_FILE and not settings.DATABASE_FILE.exists():
            settings.DATABASE_FILE.touch(mode=0o600)  # It holds the key.
    except OSError as error:
        raise Refusal(
            f"Cannot use {settings.DATA_FOLDER} as the data folder: {error.strerror}."
        ) from error
    try:
        call_command("migrate", verbosity=0, skip_checks=True)
    except DatabaseError as error:
        raise Refusal(f"Cannot open the database: {error}") from error


def open_data_folder() -> None:
    """Like `prepare_data_folder`, for commands that make no sense on a new installation."""
    if settings.DATABASE_FILE and not settings.DATABASE_FILE.exists():
        raise Refusal(f"There are no studies in {settings.DATA_FOLDER}. Name a folder with --data.")
    prepare_data_folder()
