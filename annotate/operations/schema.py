"""Bringing the database's tables up to date, when several processes may start at once."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from annotate.errors import Refusal

MigrationName = tuple[str, str]

_ADVISORY_LOCK = int.from_bytes(b"annotate")


def migrate() -> None:
    loader = MigrationLoader(connection)
    # Even with nothing to do, the command would take a good part of a start.
    if loader.graph.nodes.keys() - applied_migrations(loader):
        with changing_tables():
            call_command("migrate", verbosity=0, skip_checks=True)


def unknown_among(migrations: Collection[MigrationName], loader: MigrationLoader) -> list[str]:
    return sorted(".".join(name) for name in migrations if name not in loader.disk_migrations)


@contextmanager
def changing_tables() -> Iterator[None]:
    """One process at a time. Both locks go with a process that dies."""
    if connection.vendor == "postgresql":
        # In a transaction of its own: behind a pooler, a session's lock would stay for good.
        with closing(connection.copy()) as other:
            other.set_autocommit(False)
            with other.cursor() as cursor:
                cursor.execute("SET LOCAL lock_timeout = 0")  # The other's migration may be long.
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_ADVISORY_LOCK])
            yield
    else:
        with folder_lock(settings.DATA_FOLDER):
            yield


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    (lock := folder / "lock").touch(mode=0o600)
    with lock.open("ab") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


def applied_migrations(loader: MigrationLoader) -> set[MigrationName]:
    if unknown := unknown_among(loader.applied_migrations, loader):
        raise Refusal(
            f"A newer Annotate has changed this database ({unknown[0]}). Run that version, or "
            "restore a backup from before the upgrade."
        )
    return set(loader.applied_migrations)
