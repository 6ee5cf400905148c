from contextlib import contextmanager

from django.db import connection


@contextmanager
def noting_statements():
    """Django's own log of queries lacks the SQL of those that PostgreSQL has prepared."""
    noted = []

    def note(execute, sql, *rest):
        noted.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(note):
        yield noted
