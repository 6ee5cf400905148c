"""Django's PostgreSQL backend, for a server that may hang or stand behind PgBouncer."""

from functools import partial
from typing import Any

from django.db.backends.postgresql import base

from annotate.db.postgresql.watching import WatchedConnection, unless_it_hangs

# No page waits for ever. JIT compiling takes longer than any of our queries.
_SETTINGS = (
    "SELECT set_config('lock_timeout', '20s', %(local)s), set_config('jit', 'off', %(local)s)"
)


class DatabaseWrapper(base.DatabaseWrapper):
    _is_pooled = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = unless_it_hangs(partial(super().get_new_connection, conn_params))
        # Django has no setting for the class.
        connection.__class__, connection.settings = WatchedConnection, conn_params
        return connection

    def init_connection_state(self) -> None:
        super().init_connection_state()
        raw = self.connection
        [own_id] = raw.execute("SELECT pg_backend_pid()").fetchone()
        # A pooler may give each transaction another session, so nothing can be kept in one.
        self._is_pooled = own_id != raw.info.backend_pid
        if self._is_pooled:
            raw.prepare_threshold = None
            self.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = True
        else:
            self._configure(local=False)

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        super().set_autocommit(autocommit, *args, **kwargs)
        if self._is_pooled and not autocommit:
            self._configure(local=True)

    def _configure(self, *, local: bool) -> None:
        if "options" not in self.settings_dict["OPTIONS"]:  # Then they are the operator's.
            with self.wrap_database_errors:
                self.connection.execute(_SETTINGS, {"local": local})
