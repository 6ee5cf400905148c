"""Running a function that needs Django in another process."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import django
from django.apps import apps
from django.db import connections
from django.utils.module_loading import import_string

from annotate.jobs.subprocesses import in_another_process

T = TypeVar("T")


def run_apart(function: Callable[..., T], *arguments: object) -> T:
    """The arguments are plain values, and the function reads the database for itself."""
    name = f"{function.__module__}.{function.__name__}"
    return cast(T, in_another_process(partial(_run, name, arguments)))


def _run(name: str, arguments: tuple[object, ...]) -> Any:
    """By name, since its module cannot be imported until Django is set up."""
    if not apps.ready:
        django.setup()
    try:
        return import_string(name)(*arguments)
    finally:
        connections.close_all()
