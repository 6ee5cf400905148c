"""One transaction: the tables as they were then, their rows, and every migration since."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from annotate.errors import Refusal, cause_of
from annotate.operations import secret_key
from annotate.operations.backup.archive import Reader
from annotate.operations.backup.saving import Progress, counting
from annotate.operations.backup.tables import FLEETING, DatabaseTable, execute, tables_of
from annotate.operations.schema import changing_tables, unknown_among

# A server fills these by itself, before anyone has put anything into it.
_NOT_DATA = {"django_migrations", "django_content_type", "auth_permission", *FLEETING}


def restore_backup(
    backup: Reader, progress: Progress, *, replace: bool, forget_second_factors: bool
) -> None:
    manifest, key_before = backup.manifest, settings.SECRET_KEY
    if unknown := unknown_among(manifest.migrations, MigrationLoader(None)):
        raise Refusal(
            f"{backup.path.name} was made by a newer Annotate ({manifest.program}, with "
            f"{unknown[0]}). Upgrade this one first."
        )
    its_key = manifest.secret_key if settings.KEY_IS_IN_FOLDER else None
    try:
        # SQLite changes tables inside a transaction only if its key checks were off before that.
        with changing_tables(), connection.constraint_checks_disabled(), transaction.atomic():
            _clear(replace)
            _load(backup, progress)
            if its_key:
                settings.SECRET_KEY = its_key  # A later migration may need it.
            call_command("migrate", verbosity=0, skip_checks=True)
            if forget_second_factors:
                secret_key.forget_second_factors()
            elif not secret_key.reads_second_factors():
                raise _needs_its_key(backup)
            if its_key:
                secret_key.save_secret_key(its_key)
    except BaseException as error:
        if key_before != settings.SECRET_KEY:
            settings.SECRET_KEY = key_before
            secret_key.save_secret_key(key_before)
        if isinstance(error, DatabaseError | OSError):
            raise Refusal(f"{backup.path.name} could not be stored: {cause_of(error)}.") from error
        raise


def _needs_its_key(backup: Reader) -> Refusal:
    is_untried = backup.manifest.secret_key not in (None, settings.SECRET_KEY)
    where = "secret_key in its manifest.json" if is_untried else "the one that the servers had"
    return Refusal(
        f"The second factors in {backup.path.name} are encrypted with another secret key. Set "
        f"ANNOTATE_SECRET_KEY to {where}. Or add --forget-second-factors, and people set theirs "
        "up again."
    )


def _clear(replace: bool) -> None:
    """By the database's own list, since a newer Annotate may have made the tables."""
    apps = {app for app, _ in MigrationRecorder(connection).applied_migrations()}
    prefixes = tuple(f"{app}_" for app in ("django", *apps))
    ours = [name for name in connection.introspection.table_names() if name.startswith(prefixes)]
    quote = connection.ops.quote_name
    if not replace and any(
        execute(f"SELECT 1 FROM {quote(n)} LIMIT 1") for n in {*ours} - _NOT_DATA
    ):
        named = "The database that DATABASE_URL names"
        here = settings.DATA_FOLDER if settings.DATABASE_FILE else named
        raise Refusal(
            f"{here} already holds data. Restore into an empty one, or add --replace "
            "to delete that data for good."
        )
    for name in ours:
        execute(connection.SchemaEditorClass.sql_delete_table % {"table": quote(name)})


def _load(backup: Reader, progress: Progress) -> None:
    entries, done = backup.manifest.tables, 0
    total = sum(entry.rows for entry in entries.values())
    tables = _make_tables(backup)
    if connection.vendor == "postgresql":
        execute("SET CONSTRAINTS ALL DEFERRED")  # Adding a key made it immediate.
    for table in tables:
        entry = entries[table.name]
        try:
            table.load(entry.columns, counting(backup.lots(table.name), done, total, progress))
            table.number_after(entry.last_id)
        except (IntegrityError, ValidationError, ValueError, TypeError, OverflowError) as error:
            raise backup.damaged(f"{table.name} has a row that cannot be right") from error
        except DataError as error:  # SQLite stores what PostgreSQL will not, such as a NUL.
            cause = cause_of(error)
            raise Refusal(f"This database refuses a row of {table.name}: {cause}.") from error
        done += entry.rows
    try:
        connection.check_constraints()  # Keys are checked last, so their circles do no harm.
    except IntegrityError as error:
        raise backup.damaged("a row refers to one that is missing") from error
    if connection.vendor == "postgresql":
        execute("SET CONSTRAINTS ALL IMMEDIATE")  # A table with checks pending cannot be altered.
        execute("ANALYZE " + ", ".join(connection.ops.quote_name(t.name) for t in tables))


def _make_tables(backup: Reader) -> list[DatabaseTable]:
    executor, wanted = MigrationExecutor(connection), set(backup.manifest.migrations)
    everything = executor.migration_plan(executor.loader.graph.leaf_nodes())
    plan = [step for step in everything if (step[0].app_label, step[0].name) in wanted]
    tables = tables_of(executor.loader.project_state(sorted(wanted)))
    listed = {name: sorted(entry.columns) for name, entry in backup.manifest.tables.items()}
    if not tables or listed != {table.name: sorted(table.columns) for table in tables}:
        raise backup.damaged("its tables are not those of its migrations")
    executor.migrate(sorted(wanted), plan=plan)
    return tables
