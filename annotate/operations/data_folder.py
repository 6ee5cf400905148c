"""What every command that uses the database does first."""

import re
import sys
from contextlib import nullcontext
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError

from annotate.errors import Refusal, cause_of
from annotate.operations import secret_key
from annotate.operations.checks import refuse_bad_settings
from annotate.operations.schema import folder_lock, migrate

_NETWORK_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|afs|ceph|lustre|fuse\.(sshfs|rclone|glusterfs)")
_SYNCED = re.compile(
    r"OneDrive( - .+)?|Dropbox( \(.+\))?|Google Drive|My Drive|iCloudDrive|Mobile Documents"
    r"|CloudStorage|Nextcloud"
)
_MOUNTS = Path("/proc/mounts")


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


def reach_database(*, with_any_key: bool = False) -> None:
    """With DATABASE_URL and ANNOTATE_SECRET_KEY, no folder is made or needed."""
    refuse_bad_settings(with_database=False)
    if settings.DATABASE_FILE:
        _check_place(settings.DATABASE_FILE)
    has_folder = settings.KEY_IS_IN_FOLDER or settings.DATABASE_FILE
    try:
        with folder_lock(settings.DATA_FOLDER) if has_folder else nullcontext():
            _open_database_and_key(with_any_key)
    except OSError as error:
        raise Refusal(
            f"Cannot use {settings.DATA_FOLDER} as the data folder: {error.strerror}."
        ) from error
    except DatabaseError as error:
        raise Refusal(f"Cannot read the database: {cause_of(error)}.") from error


def go_on_without_the_key() -> None:
    refuse_new_folder()
    reach_database(with_any_key=True)
    migrate()
    secret_key.drop_what_the_key_cannot_read()


def _check_place(database: Path) -> None:
    """A database that is there already must still open."""
    if why := why_unsafe(folder := database.parent):
        if not database.exists():
            raise Refusal(f"{folder} is no safe place: {why}. Name a local folder with --data.")
        print(f"Stop Annotate and move {folder} to a local disk: {why}.", file=sys.stderr)


def _open_database_and_key(with_any_key: bool) -> None:
    """The caller holds the folder's lock, since turning WAL on waits for no other process."""
    if settings.DATABASE_FILE and not settings.DATABASE_FILE.exists():
        settings.DATABASE_FILE.touch(mode=0o600)  # It holds the key.
    refuse_bad_settings(with_database=True)
    is_saved = settings.KEY_IS_IN_FOLDER and settings.SECRET_KEY_FILE.exists()
    if is_saved:  # Another process may have saved its own since this one read the settings.
        settings.SECRET_KEY = settings.SECRET_KEY_FILE.read_text().strip()
    if not with_any_key:
        secret_key.refuse_another_key()
    if settings.KEY_IS_IN_FOLDER and not is_saved:
        secret_key.save_secret_key(settings.SECRET_KEY)


def why_unsafe(folder: Path) -> str | None:
    """Why SQLite's files can be corrupted there."""
    folder = folder.resolve()
    if synced := next(filter(_SYNCED.fullmatch, folder.parts), None):
        return f"{synced} can copy a database while it is half written"
    if folder.drive.startswith("\\\\") or _NETWORK_SYSTEMS.fullmatch(_file_system_of(folder)):
        return "SQLite's locks do not hold on a network drive"
    return None


def _file_system_of(folder: Path) -> str:
    mounts = map(
        str.split, _MOUNTS.read_text(errors="replace").splitlines() if _MOUNTS.exists() else ()
    )
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in mounts}
    return next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "")
