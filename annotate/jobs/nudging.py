import logging
import time
from functools import partial

from django.db import transaction

_REST_SECONDS = 5  # after a failure, or a page that asks for many tasks would wait for each
_resting_until = 0.0


def nudge(task: str, *ids: int) -> None:
    """Ask for the named task once the transaction commits.

    The rows already say what is owed, so a dead broker is only logged: the sweep does the work.
    """
    transaction.on_commit(partial(_send, task, ids))


def _send(task: str, ids: tuple[int, ...]) -> None:
    from annotate.celery import app  # Most commands send nothing, and need not load Celery.

    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        app.send_task(task, ids)
    except Exception as error:  # The change is committed, so its page must not fail.
        _resting_until = time.monotonic() + _REST_SECONDS
        logging.getLogger(__name__).warning(
            "Tasks wait for the next sweep: the broker failed (%s).", type(error).__name__
        )
