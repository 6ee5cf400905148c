"""Giving up on a server that hangs, without cutting short a statement that is only slow.

A stopped server keeps its connections open and says nothing, so no time-out of its own can fire.
"""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

T = TypeVar("T")

_ASK_EVERY_SECONDS = 5
_UNHEARD_SECONDS = 15  # Sending a large statement takes a while too.
_REST_SECONDS = 5  # after a time-out, so that a queue of requests does not wait for one each
_resting_until = 0.0


class WatchedConnection(psycopg.Connection[Any]):
    settings: dict[str, Any]

    def wait(self, gen: PQGen[T], *args: Any, **kwargs: Any) -> T:
        return super().wait(self._watched(gen), *args, **kwargs)

    def _watched(self, steps: PQGen[T]) -> PQGen[T]:
        """psycopg sends nothing into it ten times a second for as long as the socket is silent."""
        heard = asked = time.monotonic()
        try:
            awaited = next(steps)
            while True:
                ready = yield awaited
                if ready:
                    heard = asked = time.monotonic()
                elif time.monotonic() - asked > _ASK_EVERY_SECONDS:
                    if self._hangs(silent_seconds=time.monotonic() - heard):
                        self.close()
                        raise psycopg.OperationalError("the database has stopped answering")
                    asked = time.monotonic()
                awaited = steps.send(ready)
        except StopIteration as end:
            result: T = end.value
            return result

    def _hangs(self, silent_seconds: float) -> bool:
        """It takes no new connection, or has not even begun this one's statement."""
        try:
            with closing(unless_it_hangs(lambda: _Probe.connect(**self.settings))) as other:
                state = "SELECT state FROM pg_stat_activity WHERE pid = %s AND state LIKE 'idle%%'"
                is_idle = other.execute(state, [self.info.backend_pid], prepare=False).rowcount
        except _Unanswered:  # A pooler takes connections for a server that hangs, or is only busy.
            if hangs := silent_seconds > _UNHEARD_SECONDS:
                _rest()
            return hangs
        except psycopg.OperationalError as error:  # A full server is a live one.
            return isinstance(error, ConnectionTimeout)
        return bool(is_idle) and silent_seconds > _UNHEARD_SECONDS


class _Unanswered(Exception):
    pass


class _Probe(WatchedConnection):
    def _hangs(self, silent_seconds: float) -> bool:
        raise _Unanswered


def _rest() -> None:
    global _resting_until
    _resting_until = time.monotonic() + _REST_SECONDS


def unless_it_hangs(connect: Callable[[], T]) -> T:
    if time.monotonic() < _resting_until:
        raise ConnectionTimeout("connection timeout expired")
    try:
        return connect()
    except ConnectionTimeout:
        _rest()
        raise
