from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import IO

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from annotate.errors import Refusal, cause_of
from annotate.operations.backup.archive import (
    MANIFEST,
    Manifest,
    TableEntry,
    new_archive,
    write_table,
)
from annotate.operations.backup.tables import DatabaseTable, Lot, tables_of
from annotate.operations.schema import applied_migrations

Progress = Callable[[int, int], None]


def save_backup(file: IO[bytes], progress: Progress) -> Manifest:
    """The database as it is: it is not migrated first, so this is safe before an upgrade."""
    try:
        with _snapshot():
            return _save(file, progress)
    except DatabaseError as error:
        raise Refusal(f"No backup was made. The database failed: {cause_of(error)}.") from error


def counting(lots: Iterator[Lot], before: int, total: int, progress: Progress) -> Iterator[Lot]:
    for lot in lots:
        yield lot
        progress(before := before + len(lot), total)


def _save(file: IO[bytes], progress: Progress) -> Manifest:
    made_at, loader = timezone.now(), MigrationLoader(connection)
    if not (migrations := sorted(applied_migrations(loader))):
        raise Refusal("This database holds no installation, so there is nothing to back up.")
    tables = tables_of(loader.project_state(migrations))
    total, done, entries = sum(map(DatabaseTable.count, tables)), 0, {}
    with new_archive(file) as archive:
        for table in tables:
            rows = write_table(archive, table.name, counting(table.read(), done, total, progress))
            entries[table.name] = TableEntry(
                columns=table.columns, rows=rows, last_id=table.last_id()
            )
            done += rows
        manifest = Manifest(
            made_at=made_at,
            program=version("annotate-blind"),
            migrations=migrations,
            tables=entries,
            secret_key=settings.SECRET_KEY if settings.KEY_IS_IN_FOLDER else None,
        )
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


@contextmanager
def _snapshot() -> Iterator[None]:
    """Every read sees one moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # `atomic` would take the one writer's lock.
            try:
                yield
            finally:
                connection.connection.rollback()
