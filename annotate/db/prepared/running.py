from collections.abc import Sequence
from typing import Any, cast


def rows_from(connection: Any, sql: str, values: Sequence[Any]) -> list[Any]:
    """PostgreSQL keeps the statement's plan, since making one takes longer than running it."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            from django.db.backends.postgresql.base import ServerBindingCursor

            # Django's usual cursor writes the values into the SQL, so no two statements are alike.
            cursor.cursor.close()
            cursor.cursor = cast(Any, ServerBindingCursor)(connection.connection)
        cursor.execute(sql, values)
        return list(cursor.fetchall())
