"""Long computations. In a thread of the server they would slow every page."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from threading import Semaphore, current_thread, main_thread
from typing import TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 30  # after which a process ends, and gives its memory back
_MOST_AT_ONCE = 16
_places = Semaphore(_MOST_AT_ONCE)


def in_processes(count: int, jobs: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Their results, in order. With a count of 1, they run here."""
    if count == 1:
        yield from (job() for job in jobs)
        return
    with _places:
        from joblib import Parallel  # Not at the top: it would slow every start.

        parallel = Parallel(
            count, return_as="generator", idle_worker_timeout=_IDLE_SECONDS, initializer=_give_way
        )
        yield from parallel((job, (), {}) for job in jobs)


def finish_computing() -> None:
    """Wait for what is in hand, and let no more begin: it would fail once Python is ending."""
    for _ in range(_MOST_AT_ONCE):
        _places.acquire()


def _give_way() -> None:
    gc.set_threshold(20_000)  # as in `annotate.entry`
    if hasattr(os, "nice"):  # Windows has none.
        os.nice(10)


def in_another_process(job: Callable[[], T]) -> T:
    """The job and its result are pickled. Django is not set up there."""
    [result] = in_processes(2, [job])
    return result


def computed(job: Callable[[], T], *, is_long: bool) -> T:
    return in_another_process(job) if is_long and is_in_the_server() else job()


def is_in_the_server() -> bool:
    """Commands and separate workers do their work in the main thread."""
    return current_thread() is not main_thread()
