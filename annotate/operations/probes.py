"""Asking the database and the broker whether they work, without waiting long for either."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime
from threading import Lock, Thread
from typing import Generic, TypeVar

from django.db import connection

from annotate.celery import app
from annotate.operations.models import Heartbeat

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Probe(Generic[T]):
    """A service that hangs holds one thread, however often it is asked."""

    def __init__(self, ask: Callable[[], T]) -> None:
        self._ask, self._lock = ask, Lock()
        self._answer: Future[T] | None = None

    def start(self) -> Future[T]:
        with self._lock:
            if self._answer is None or self._answer.done():
                self._answer = Future()
                Thread(target=self._run, args=[self._answer], daemon=True).start()
            return self._answer

    def _run(self, answer: Future[T]) -> None:
        try:
            answer.set_result(self._ask())
        except Exception as error:
            logger.warning("The probe %s failed (%s).", self._ask.__name__, error)
            answer.set_exception(error)


@Probe
def last_sweep() -> datetime | None:
    """It is the database's probe too."""
    try:
        return Heartbeat.objects.values_list("swept_at", flat=True).first()
    finally:
        connection.close()


@Probe
def broker() -> None:
    with app.connection_for_write() as line:
        line.channel()  # Opening one pings Redis.
