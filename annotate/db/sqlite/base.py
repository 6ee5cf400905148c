"""Django's SQLite backend, with a queue for its one writer.

SQLite has none: a writer that finds it busy sleeps and tries again, for ever longer, so the
database idles while people wait. Other processes still meet that.
"""

from threading import Lock
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_writer = Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    _is_the_writer = False

    def _start_transaction_under_autocommit(self) -> None:
        self._is_the_writer = _writer.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        if not self._is_the_writer:
            raise OperationalError("database is locked")
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._give_way()
            raise

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """Django calls it as every transaction ends, unless it has closed the connection."""
        if autocommit:
            self._give_way()
        super().set_autocommit(autocommit, *args, **kwargs)

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._give_way()

    def _give_way(self) -> None:
        if self._is_the_writer:
            self._is_the_writer = False
            _writer.release()
