"""Behind a pooler, a server that hangs still seems to take connections."""

import psycopg
import pytest

from annotate.db.postgresql import watching
from tests.support.services import pgbouncer_before, postgresql_server


def test_a_slow_statement_is_waited_for_and_a_stopped_server_is_not(monkeypatch):
    monkeypatch.setattr(watching, "_ASK_EVERY_SECONDS", 0.2)
    monkeypatch.setattr(watching, "_UNHEARD_SECONDS", 2)
    monkeypatch.setattr(watching, "_resting_until", 0.0)
    with postgresql_server() as server, pgbouncer_before(server) as pooler:
        connection = watching.WatchedConnection.connect(pooler.url, autocommit=True)
        connection.settings = {"conninfo": pooler.url}
        assert connection.execute("SELECT 7, pg_sleep(1)").fetchone()[0] == 7
        with server.stopped_in_its_tracks():
            with pytest.raises(psycopg.OperationalError, match="stopped answering"):
                connection.execute("SELECT 1")
            with pytest.raises(psycopg.OperationalError, match="timeout"):
                watching.unless_it_hangs(lambda: psycopg.connect(pooler.url))
