"""Two settings of the whole process that otherwise double the cost of a report."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_libraries = cache(ThreadpoolController)


@contextmanager
def one_thread() -> Iterator[None]:
    """On matrices this small, further threads spin on cores that reviewers' pages need."""
    import numpy  # noqa: F401  The controller finds only libraries that are already loaded.

    with _libraries().limit(limits=1, user_api="blas"):
        yield


@contextmanager
def collector_paused() -> Iterator[None]:
    """A study's rows form no cycles, yet the collector would walk them all again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
