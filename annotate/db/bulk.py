"""Inserting, changing and deleting many rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model, QuerySet

Row = tuple[Any, ...]


def insert(
    model: type[Model], names: Sequence[str], rows: Sequence[Row], *, if_new: bool = False
) -> None:
    """Plain values for these fields, with JSON as text; the rest get their defaults.

    `bulk_create` would take most of a large import's or plan's time.
    """
    fields = {field.name: field for field in model._meta.concrete_fields}
    rest = [f for name, f in fields.items() if name not in names and not (f.primary_key or f.null)]
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in rest)
    quote = connection.ops.quote_name
    columns = [quote(str(field.column)) for field in (*(fields[name] for name in names), *rest)]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(columns)}) "
            f"VALUES ({', '.join(['%s'] * len(columns))})" + " ON CONFLICT DO NOTHING" * if_new,
            [row + defaults for row in rows],
        )


def lots_to_delete(rows: QuerySet[Any], at_once: int) -> Iterator[QuerySet[Any]]:
    """Until none is left, so the caller must delete each lot."""
    while lot := list(rows.values_list("pk", flat=True)[:at_once]):
        yield rows.model.objects.filter(pk__in=lot)


def update(model: type[Model], name: str, rows: Sequence[Row]) -> None:
    """Each row is a plain value for this field, and an id. `bulk_update` is far slower."""
    table, column = map(connection.ops.quote_name, (model._meta.db_table, name))
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {table} SET {column} = %s WHERE id = %s", rows)
