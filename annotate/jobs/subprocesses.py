"""Long computations. In a thread of the server they would slow every page."""

import gc
import os
from collections.abc import Callable
from threading import current_thread, main_thread
from typing import Any, TypeVar, cast

T = TypeVar("T")

_IDLE_SECONDS = 30  # after which a process ends, and gives its memory back


def processes(count: int, **options: Any) -> Any:
    """A joblib `Parallel`, whose processes give way to the server's pages."""
    from joblib import Parallel  # Not at the top: it would slow every start.

    return Parallel(count, idle_worker_timeout=_IDLE_SECONDS, initializer=_give_way, **options)


def _give_way() -> None:
    gc.set_threshold(20_000)  # as in `annotate.entry`
    if hasattr(os, "nice"):  # Windows has none.
        os.nice(10)


def in_another_process(job: Callable[[], T]) -> T:
    """The job and its result are pickled. Django is not set up there."""
    [result] = processes(2)([(job, (), {})])  # With 1, it would run here.
    return cast(T, result)


def computed(job: Callable[[], T], *, is_long: bool) -> T:
    return in_another_process(job) if is_long and is_in_the_server() else job()


def is_in_the_server() -> bool:
    """Commands and separate workers do their work in the main thread."""
    return current_thread() is not main_thread()
