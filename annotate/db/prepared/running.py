from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast


def rows_from(connection: Any, sql: str, values: Sequence[Any]) -> list[Any]:
    """PostgreSQL keeps the statement's plan, since making one takes longer than running it."""
    is_watched = connection.execute_wrappers or connection.queries_logged
    if connection.vendor == "sqlite" and connection.connection and not is_watched:
        # Django's cursor takes longer to make than most of these take to run.
        connection.validate_no_broken_transaction()
        with connection.wrap_database_errors:
            return list(connection.connection.execute(_with_marks(sql), values).fetchall())
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            from django.db.backends.postgresql.base import ServerBindingCursor

            # Django's usual cursor writes the values into the SQL, so no two statements are alike.
            cursor.cursor.close()
            cursor.cursor = cast(Any, ServerBindingCursor)(connection.connection)
        cursor.execute(sql, values)
        return list(cursor.fetchall())


@lru_cache(maxsize=1_000)
def _with_marks(sql: str) -> str:
    return "%".join(part.replace("%s", "?") for part in sql.split("%%"))
