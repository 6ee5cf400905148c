from collections.abc import Callable
from functools import partial
from multiprocessing import current_process
from pickle import dumps, loads
from typing import Any, TypeVar, cast

import django
from django.apps import apps
from django.db import connection, connections

from annotate.jobs.subprocesses import in_another_process

T = TypeVar("T")


def run_apart(function: Callable[..., T], *arguments: object) -> T:
    """The arguments are plain values, and the function reads the database for itself."""
    from annotate.jobs.leases import holders  # That process imports this module before Django.

    # A worker's own process may not start another, and no other sees an open transaction.
    if current_process().daemon or connection.in_atomic_block:
        return function(*arguments)
    return cast(T, in_another_process(partial(_run, dumps((holders.get(), function, arguments)))))


def _run(pickled: bytes) -> Any:
    """Its modules cannot be imported until Django is set up."""
    if not apps.ready:
        django.setup()
    from annotate.jobs.leases import holders

    held, function, arguments = loads(pickled)
    holders.set(held)
    try:
        return function(*arguments)
    finally:
        connections.close_all()
