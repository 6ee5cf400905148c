"""Inserting many plain rows. `bulk_create` would take most of a large import's time."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model


def insert(model: type[Model], names: Sequence[str], rows: Sequence[tuple[Any, ...]]) -> None:
    """Values for these fields, with JSON as text. Every other field must allow null."""
    quote = connection.ops.quote_name
    columns = {field.name: quote(str(field.column)) for field in model._meta.concrete_fields}
    listed = ", ".join(columns[name] for name in names)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {quote(model._meta.db_table)} ({listed}) "
            f"VALUES ({', '.join(['%s'] * len(names))})",
            rows,
        )
