"""Long computations. In a thread of the server they would slow every page."""

from collections.abc import Callable
from threading import current_thread, main_thread
from typing import TypeVar, cast

T = TypeVar("T")

IDLE_SECONDS = 30  # after which the other process ends, and gives its memory back


def in_another_process(job: Callable[[], T]) -> T:
    """The job and its result are pickled. Django is not set up there."""
    from joblib import Parallel, delayed  # Not at the top: it would slow every start.

    # With 1, it would run here.
    [result] = Parallel(2, idle_worker_timeout=IDLE_SECONDS)([delayed(job)()])
    return cast(T, result)


def is_in_the_server() -> bool:
    """Commands and separate workers do their work in the main thread."""
    return current_thread() is not main_thread()
