"""Long computations. In a thread of the server they would slow every page."""

from collections.abc import Callable
from typing import TypeVar, cast

T = TypeVar("T")


def in_another_process(job: Callable[[], T]) -> T:
    """The job and its result are pickled. Django is not set up there."""
    from joblib import Parallel, delayed  # Not at the top: it would slow every start.

    [result] = Parallel(2)([delayed(job)()])  # With 1, it would run here.
    return cast(T, result)
