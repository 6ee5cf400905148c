"""Like `save`, for plain values, with no signal and no `pre_save`."""

from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.models import Field, Model

from annotate.db.prepared.running import rows_from

M = TypeVar("M", bound=Model)
_Statement = tuple[str, list["Field[Any, Any]"]]


def save_new(row: M) -> M:
    """For a row whose id the database gives."""
    [(row.pk,)] = _run(_insert(type(row)), row)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def save_fields(row: Model, *names: str) -> None:
    if not _run(_update(type(row), names), row):
        raise DatabaseError(f"That {type(row).__name__} is no longer stored.")


@cache
def _insert(model: type[Model]) -> _Statement:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    table, pk = model._meta.db_table, model._meta.pk
    return f'INSERT INTO "{table}" ({columns}) VALUES ({marks}) RETURNING "{pk.column}"', fields


@cache
def _update(model: type[Model], names: tuple[str, ...]) -> _Statement:
    by_name = {field.name: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    table, pk = model._meta.db_table, model._meta.pk
    return f'UPDATE "{table}" SET {changes} WHERE "{pk.column}" = %s RETURNING 1', [*fields, pk]


def _run(statement: _Statement, row: Model) -> list[Any]:
    (sql, fields), connection = statement, connections[DEFAULT_DB_ALIAS]
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    return rows_from(connection, sql, values)
