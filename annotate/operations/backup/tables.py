"""One table's rows as plain JSON values, out of either database and into either."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from typing import Any, cast

from django.db import connection, models
from django.db.migrations.state import ProjectState
from django.db.models.functions import Cast

Lot = list[list[Any]]

# Of no use later, so they are saved empty. Nor may a file fill them: the cache holds pickles.
FLEETING = {
    "django_session",
    "accounts_cacheentry",
    "accounts_linkrequest",
    "adjudication_casebook",
    "adjudication_caseentry",
    "adjudication_ratingupload",
    "adjudication_ratinguploadpiece",
    "jobs_lease",
    "operations_heartbeat",
}
_LOT_ROWS = 500
_LOT_CHARACTERS = 2**20
_PLAIN = (models.IntegerField, models.CharField, models.TextField, models.BooleanField)


class DatabaseTable:
    def __init__(self, model: type[models.Model]) -> None:
        self.name = model._meta.db_table
        self._model, self._fields = model, model._meta.local_concrete_fields
        self.columns = [str(field.column) for field in self._fields]
        self._rows = model._base_manager.order_by("pk")
        if self.name in FLEETING:
            self._rows = self._rows.none()

    def count(self) -> int:
        return self._rows.count()

    def read(self) -> Iterator[Lot]:
        # JSON goes as its text, which keeps a JSON null apart from a missing value.
        wanted = [
            Cast(f.attname, models.TextField()) if isinstance(f, models.JSONField) else f.attname
            for f in self._fields
        ]
        binary = [n for n, f in enumerate(self._fields) if isinstance(f, models.BinaryField)]
        rows = self._rows.values_list(*wanted)
        lot, size = [], 0
        for row in map(list, rows.iterator(1 if binary else _LOT_ROWS)):
            for place in binary:
                row[place] = None if row[place] is None else b64encode(row[place]).decode()
            lot.append(row)
            size += sum(len(value) for value in row if type(value) is str)
            if len(lot) == _LOT_ROWS or size > _LOT_CHARACTERS:
                yield lot
                lot, size = [], 0
        if lot:
            yield lot

    def load(self, columns: list[str], lots: Iterable[Lot]) -> None:
        """In place of any rows that a migration has put there."""
        if self.name in FLEETING:
            return
        fields = dict(zip(self.columns, self._fields, strict=True))
        readers = [(n, read) for n, name in enumerate(columns) if (read := _reader(fields[name]))]

        def rows() -> Iterator[list[Any]]:
            for lot in lots:
                for row in lot:
                    for place, read in readers:
                        if row[place] is not None:
                            row[place] = read(row[place])
                    yield row

        quote = connection.ops.quote_name
        target = f"{quote(self.name)} ({', '.join(map(quote, columns))})"
        with connection.cursor() as cursor, connection.wrap_database_errors:
            cursor.execute(f"DELETE FROM {quote(self.name)}")
            if connection.vendor == "postgresql":
                with cursor.copy(f"COPY {target} FROM STDIN") as copy:
                    for row in rows():
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * len(columns))
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", cast(Any, rows()))

    def last_id(self) -> int | None:
        """The highest that was ever given out, if the database numbers the rows."""
        if not (serial := self._model._meta.auto_field):
            return None
        if connection.vendor == "postgresql":
            sequence = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            return execute(sequence, self.name, serial.column)
        return execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", self.name)

    def number_after(self, last_id: int | None) -> None:
        if not (serial := self._model._meta.auto_field):
            return
        highest = self._rows.aggregate(id=models.Max("pk"))["id"]
        if not (last := max(last_id or 0, highest or 0)):
            return
        if connection.vendor == "postgresql":
            execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", self.name, serial.column, last
            )
        else:
            execute("DELETE FROM sqlite_sequence WHERE name = %s", self.name)
            execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", self.name, last)


def execute(statement: str, *values: Any) -> int | None:
    """The number that it selects, if any."""
    with connection.cursor() as cursor:
        cursor.execute(statement, values or None)
        row = cursor.description and cursor.fetchone()
    return row[0] if row else None


def tables_of(state: ProjectState) -> list[DatabaseTable]:
    found = state.apps.get_models(include_auto_created=True)
    stored = [
        DatabaseTable(model) for model in found if model._meta.managed and not model._meta.proxy
    ]
    return sorted(stored, key=lambda table: table.name)


def _reader(field: Any) -> Callable[[Any], Any] | None:
    """From a value in the file to one for the database's driver, where they differ."""
    field = field.target_field if field.is_relation else field
    if isinstance(field, (*_PLAIN, models.FloatField, models.JSONField)):
        return None
    if isinstance(field, models.BinaryField):
        return b64decode
    if isinstance(field, models.DateTimeField):  # As below, but five times as fast.
        adapt = connection.ops.adapt_datetimefield_value
        return lambda text: adapt(datetime.fromisoformat(text))
    return lambda text: field.get_db_prep_save(field.to_python(text), connection)
