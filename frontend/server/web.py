import signal
import socket
import sys
from typing import Any, cast

from django.core.wsgi import get_wsgi_application
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ThreadedTaskDispatcher

from annotate.operations.json_logs import log_what_python_prints
from frontend.server.body_limit import LimitedChannel
from frontend.server.proxy import at_public_address, proxy_options

_THREADS = 4  # More only lengthen the queue for SQLite's one writer.
_HEALTH_THREADS = 3  # one for each route
# Browsers keep theirs open, so waitress's own 100 would shut a large panel out. Windows allows 512.
_CONNECTIONS = 500


class _Channel(LimitedChannel):
    def handle_write(self) -> None:
        """Wait for a thread that is sending. Waitress would spin, and starve it of the GIL."""
        with self.outbuf_lock:
            super().handle_write()


def web_server(listener: socket.socket) -> BaseWSGIServer:
    """Ready to `run`. SIGTERM stops it once the requests in hand are answered."""
    server = cast(
        BaseWSGIServer,
        create_server(
            at_public_address(get_wsgi_application()),
            sockets=[listener],
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            asyncore_use_poll=True,
            **proxy_options(),
        ),
    )
    server.channel_class = _Channel
    _set_health_apart(server)
    log_what_python_prints()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    return server


def _set_health_apart(server: BaseWSGIServer) -> None:
    """Its routes answer while every other thread waits for the database."""
    own, usual = ThreadedTaskDispatcher(), server.task_dispatcher
    own.set_thread_count(_HEALTH_THREADS)

    def add_task(channel: Any) -> None:
        is_health = getattr(channel.requests[0], "path", "").startswith("/health/")
        (own if is_health else usual).add_task(channel)

    cast(Any, server).add_task = add_task
