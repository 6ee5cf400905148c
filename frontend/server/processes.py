"""More web processes on the same socket, since one Python process uses one core."""

import logging
import multiprocessing
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from threading import Event, Thread
from typing import Any

from django.conf import settings

from frontend.server.web import web_server

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 1


@contextmanager
def more_servers(listener: socket.socket, count: int) -> Iterator[None]:
    """One that dies is replaced. All end when the pipe closes, as it does even after kill -9."""
    spawning = multiprocessing.get_context("spawn")  # Not forking: this process has threads.
    lifeline, held = spawning.Pipe(duplex=False)
    decided = {name: getattr(settings, name) for name in ("ALLOWED_HOSTS", "PUBLIC_URL")}
    stopping = Event()

    def keep_one() -> None:
        while True:
            child = spawning.Process(target=_serve, args=(listener, lifeline, decided))
            child.start()
            child.join()
            if stopping.wait(_RESTART_SECONDS):
                return
            logger.error("A web process ended with status %s. Another starts.", child.exitcode)

    for _ in range(count):
        Thread(target=keep_one).start()
    with lifeline, held:
        try:
            yield
        finally:
            stopping.set()


def _serve(listener: socket.socket, lifeline: Connection, decided: dict[str, Any]) -> None:
    def end_with_the_rest() -> None:
        wait([lifeline])
        signal.raise_signal(signal.SIGTERM)

    for name, value in decided.items():
        setattr(settings, name, value)
    server = web_server(listener)
    Thread(target=end_with_the_rest, daemon=True).start()
    server.run()
