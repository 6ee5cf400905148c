"""Running a function in another process. In a thread of the server it would slow every page."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import django
from django.apps import apps
from django.db import connections
from django.utils.module_loading import import_string

T = TypeVar("T")


def run_apart(function: Callable[..., T], *arguments: object) -> T:
    """The arguments are plain values, and the function reads the database for itself."""
    from joblib import Parallel, delayed  # Not at the top: it would slow every start.

    name = f"{function.__module__}.{function.__name__}"
    [result] = Parallel(2)([delayed(_run)(name, arguments)])
    return cast(T, result)


def _run(name: str, arguments: tuple[object, ...]) -> Any:
    """By name, since its module cannot be imported until Django is set up."""
    if not apps.ready:
        django.setup()
    try:
        return import_string(name)(*arguments)
    finally:
        connections.close_all()
